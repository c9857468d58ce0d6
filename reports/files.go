package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetproof/fleetproof/reports/internal/owned"
)

// The files of a report.
const (
	JSONFile     = "report.json"
	MarkdownFile = "report.md"
	HTMLFile     = "report.html"
	JUnitFile    = "junit.xml"
	// CellsDir holds each cell's result as soon as it is known, and its evidence.
	CellsDir = "cells"
	// markerFile shows that the files above are fleetproof's to replace.
	markerFile = ".fleetproof"
)

// Reset makes dir ready for a new run, and removes an older report so that it cannot pass for
// the new one. It refuses to remove files that fleetproof did not write.
func Reset(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // Reports are for publishing.
		return err
	}
	_, unmarked := os.Stat(filepath.Join(dir, markerFile))
	for _, name := range []string{JSONFile, MarkdownFile, HTMLFile, JUnitFile, CellsDir} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if unmarked != nil {
			return fmt.Errorf("%s was not written by fleetproof; move it, or choose another output folder", path)
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return owned.WriteAtomically(filepath.Join(dir, markerFile), nil)
}

// Write summarizes the report and saves it in every format.
func (r *Report) Write(dir string) error {
	r.Summarize()
	write := func(name string, render func() ([]byte, error)) error {
		content, err := render()
		if err != nil {
			return err
		}
		return owned.WriteAtomically(filepath.Join(dir, name), content)
	}
	return errors.Join(
		owned.WriteAtomically(filepath.Join(dir, MarkdownFile), []byte(r.Markdown())),
		write(HTMLFile, r.HTML),
		write(JUnitFile, r.JUnit),
		writeJSON(filepath.Join(dir, JSONFile), r))
}

// CellDir is the folder of a cell, relative to the report.
func CellDir(id string) string { return CellsDir + "/" + id }

// Save keeps a result on disk, with files of evidence, so that it outlives the worker that ran it.
func (r Result) Save(dir string, evidence map[string][]byte) error {
	dir = filepath.Join(dir, CellDir(r.ID))
	faults := []error{os.MkdirAll(dir, 0o755)} //nolint:gosec // Reports are for publishing.
	for name, content := range evidence {
		faults = append(faults, owned.WriteAtomically(filepath.Join(dir, name), content))
	}
	return errors.Join(append(faults, writeJSON(filepath.Join(dir, "result.json"), r))...)
}

// Collect replaces each result with the one saved in dir, where there is one, and calls RejectShortWatches.
func (r *Report) Collect(dir string) error {
	for i := range r.Results {
		var saved Result
		err := readJSON(filepath.Join(dir, CellDir(r.Results[i].ID), "result.json"), &saved)
		if err == nil {
			r.Results[i] = saved
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	r.RejectShortWatches()
	return nil
}

func readJSON(path string, target any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, target); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func marshal(value any) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return append(text, '\n'), err
}

func writeJSON(path string, value any) error {
	text, err := marshal(value)
	if err != nil {
		return err
	}
	return owned.WriteAtomically(path, text)
}
