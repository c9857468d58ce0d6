package reports

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/jsonfile"
	"github.com/fleetproof/fleetproof/reports/internal/owned"
)

// within reports whether a path is dir or lies under it, whatever links lead there.
func within(name, dir string) bool {
	outer, statErr := os.Stat(dir)
	name, absErr := filepath.Abs(name)
	name, linkErr := filepath.EvalSymlinks(name)
	if statErr != nil || absErr != nil || linkErr != nil {
		return false
	}
	for previous := ""; name != previous; previous, name = name, filepath.Dir(name) {
		if info, err := os.Stat(name); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}

// findReports fails on a damaged file, since passing over it would leave an older release as the latest.
func findReports(dir, out string) (saved []savedReport, err error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	var faults []error
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(dir, name)
		switch {
		case err != nil:
			return fmt.Errorf("search %s: %w", dir, err)
		case entry.IsDir() && name != "." && (holdsNoReports(full) || within(full, out)):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".json" || strings.HasPrefix(entry.Name(), "."):
			return nil
		}
		report, err := readIfReport(full)
		faults = append(faults, err)
		if report.Report != nil && !slices.ContainsFunc(saved, func(other savedReport) bool { return bytes.Equal(other.text, report.text) }) {
			saved = append(saved, report)
		}
		return nil
	})
	if err = errors.Join(append(faults, err)...); err == nil && len(saved) == 0 {
		err = fmt.Errorf("there is no report in %s or below it", dir)
	}
	return saved, err
}

// holdsNoReports is true for a hidden folder, a run's evidence and another site.
func holdsNoReports(dir string) bool {
	exists := func(name ...string) bool { _, err := os.Stat(filepath.Join(name...)); return err == nil }
	name := filepath.Base(dir)
	return strings.HasPrefix(name, ".") || (name == CellsDir && exists(filepath.Dir(dir), JSONFile)) || exists(dir, owned.Manifest)
}

func readIfReport(name string) (savedReport, error) {
	file, err := jsonfile.Read(name)
	if err != nil {
		return savedReport{}, err
	}
	if h := headerOf(file); filepath.Base(name) != JSONFile && (h.Kind != "Report" || !strings.HasPrefix(h.APIVersion, "fleetproof/")) {
		return savedReport{}, nil
	}
	report, err := readFile(file)
	return savedReport{report, file.Text}, err
}
