package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The files of a report.
const (
	JSONFile     = "report.json"
	MarkdownFile = "report.md"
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
	for _, name := range []string{JSONFile, MarkdownFile, JUnitFile, CellsDir} {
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
	return writeAtomically(filepath.Join(dir, markerFile), nil)
}

// Write summarizes the report and saves it in every format.
func (r *Report) Write(dir string) error {
	r.Summarize()
	junit, err := r.JUnit()
	if err != nil {
		return err
	}
	return errors.Join(
		writeAtomically(filepath.Join(dir, MarkdownFile), []byte(r.Markdown())),
		writeAtomically(filepath.Join(dir, JUnitFile), junit),
		writeJSON(filepath.Join(dir, JSONFile), r))
}

// Read loads a report.json.
func Read(path string) (*Report, error) {
	report := &Report{}
	if err := readJSON(path, report); err != nil {
		return nil, err
	}
	if report.APIVersion != APIVersion || report.Kind != "Report" {
		return nil, fmt.Errorf("%s is not a report with apiVersion %s", path, APIVersion)
	}
	return report, nil
}

// CellDir is the folder of a cell, relative to the report.
func CellDir(id string) string { return CellsDir + "/" + id }

// Save keeps a result on disk, with files of evidence, so that it outlives the worker that ran it.
func (r Result) Save(dir string, evidence map[string][]byte) error {
	dir = filepath.Join(dir, CellDir(r.ID))
	faults := []error{os.MkdirAll(dir, 0o755)} //nolint:gosec // Reports are for publishing.
	for name, content := range evidence {
		faults = append(faults, writeAtomically(filepath.Join(dir, name), content))
	}
	return errors.Join(append(faults, writeJSON(filepath.Join(dir, "result.json"), r))...)
}

// Collect replaces each result with the one saved in dir, where there is one.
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

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeAtomically(path, append(text, '\n'))
}

// writeAtomically leaves either the old file or the whole new one.
func writeAtomically(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".writing-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
