package reports

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/owned"
)

// The files of a report.
const (
	JSONFile     = "report.json"
	MarkdownFile = "report.md"
	HTMLFile     = "report.html"
	JUnitFile    = "junit.xml"
	// CellsDir holds each cell's result as soon as it is known, and its evidence.
	CellsDir   = "cells"
	resultFile = "result.json"
)

var reportFiles = []string{JSONFile, JUnitFile, MarkdownFile, HTMLFile}

// Reset makes dir ready for a new run, and removes an older report so that it cannot pass for
// the new one. It keeps each file that fleetproof did not write, or that has been edited since,
// and fails if one of those has the name of a file that fleetproof writes there.
func Reset(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // Reports are for publishing.
		return err
	}
	out := owned.Folder(dir)
	marked, _, err := out.Marked()
	if err != nil {
		return err
	}
	// Where no run has been, even a report of ours is a copy that someone chose to keep.
	for _, name := range slices.Concat(reportFiles, []string{CellsDir}) {
		if _, err := os.Lstat(out.Path(name)); err == nil && !marked {
			return fmt.Errorf("%s was not written by fleetproof; move it, or choose another output folder", out.Path(name))
		}
	}
	if err := adopt(out); err != nil {
		return err
	}
	if err := out.Clear(reportFiles...); err != nil {
		return err
	}
	return out.CheckDir(CellsDir)
}

// Write summarizes the report and saves it in every format. It replaces only files that fleetproof wrote.
func (r *Report) Write(dir string) error {
	r.Summarize()
	write := func(name string, render func() ([]byte, error)) error {
		content, err := render()
		if err != nil {
			return err
		}
		return SaveFiles(dir, ".", map[string][]byte{name: content})
	}
	return errors.Join(
		write(MarkdownFile, func() ([]byte, error) { return []byte(r.Markdown()), nil }),
		write(HTMLFile, func() ([]byte, error) { return r.html(siteLink{JSONFile, JSONFile}) }),
		write(JUnitFile, r.JUnit),
		write(JSONFile, func() ([]byte, error) { return marshal(r) }))
}

// SaveFiles writes files to dir, which is relative to the output folder out, so that the next Reset
// removes them. Their names may hold slashes. It saves all that it can, but replaces no file that
// fleetproof did not write, and follows no link. Several processes may call it at once.
func SaveFiles(out, dir string, files map[string][]byte) error {
	if err := adopt(owned.Folder(out)); err != nil {
		return err
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		faults = append(faults, owned.Folder(out).Write(path.Join(filepath.ToSlash(dir), name), files[name]))
	}
	return errors.Join(faults...)
}

// CellDir is the folder of a cell, relative to the report. An id that is too long for a path
// is cut short, and followed by a digest of the whole.
func CellDir(id string) string {
	// A file's name may have 255 bytes, and on macOS a whole path only 1024.
	const maxName, maxID, kept = 255, 768, 200
	if len(id) > maxID || slices.ContainsFunc(strings.Split(id, "/"), func(name string) bool { return len(name) > maxName }) {
		digest := sha256.Sum256([]byte(id))
		id = fmt.Sprintf("%s~%x", strings.ToValidUTF8(id[:kept], ""), digest[:8])
	}
	return CellsDir + "/" + id
}

// Save keeps a result on disk, with files of evidence, so that it outlives the worker that ran it.
func (r Result) Save(dir string, evidence map[string][]byte) error {
	text, err := marshal(r)
	if err != nil {
		return err
	}
	return errors.Join(SaveFiles(dir, CellDir(r.ID), evidence), SaveFiles(dir, CellDir(r.ID), map[string][]byte{resultFile: text}))
}

// Collect replaces each result with the one saved in dir, where there is one, and calls RejectShortWatches.
// It refuses a result that fleetproof did not save there, which Reset would have kept.
func (r *Report) Collect(dir string) error {
	// The caller may write the report even after an error.
	defer r.RejectShortWatches()
	read, err := owned.Folder(dir).Reader()
	if err != nil {
		return err
	}
	for i := range r.Results {
		name := path.Join(CellDir(r.Results[i].ID), resultFile)
		text, err := read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		var saved Result
		if err := json.Unmarshal(text, &saved); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
		r.Results[i] = saved
	}
	return nil
}

func marshal(value any) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return append(text, '\n'), err
}
