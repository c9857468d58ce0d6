package suites

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// CheckGapsFile refuses, before a run, a file that WriteGaps would refuse after it. An empty path is fine.
func (r Request) CheckGapsFile(path string) error {
	subject, subjectErr := os.Stat(r.Subject)
	target, targetErr := os.Stat(path)
	folder, _ := os.Stat(filepath.Dir(path))
	home, _ := os.Stat(filepath.Dir(r.Subject))
	switch {
	case path == "":
		return nil
	case slices.Contains(BundledSubjects(), cmp.Or(r.Subject, DefaultSubject)):
		return errors.New("--write-gaps needs a subject file")
	case subjectErr != nil:
		return subjectErr
	case r.Repeat > 1 || r.Faults:
		return errors.New("--write-gaps goes with neither --repeat nor --faults: a gap names cells, which fail every time")
	case slices.ContainsFunc(r.Filter.Cells, func(id string) bool { return strings.Contains(id, "+") }):
		return errors.New("--write-gaps does not go with a --cell that has a fault or a mutant after a +: a gap cannot name one; write the fault into a scenario first")
	case !errors.Is(targetErr, fs.ErrNotExist) && !os.SameFile(subject, target):
		return fmt.Errorf("%s exists, and is left as it is; name a new file, or the subject file itself", path)
	case !os.SameFile(folder, home):
		return fmt.Errorf("%s has to be in the subject file's folder, where its relative paths start", path)
	}
	return nil
}

// WriteGaps writes the subject's file to path, with a known gap for each way in which the report's cells failed.
// It returns how many it added.
func (r Request) WriteGaps(path string, report *reports.Report) (int, error) {
	file, err := matrix.ReadFile(r.Subject)
	if err = cmp.Or(r.CheckGapsFile(path), err); err != nil {
		return 0, err
	}
	gaps := gapsIn(report)
	text, err := matrix.WithGaps(file, gaps)
	if err != nil {
		return 0, err
	}
	// The file may be the only copy of the subject.
	staged := path + ".writing"
	if err := os.WriteFile(staged, text, 0o644); err != nil { //nolint:gosec // It is for committing.
		return 0, errors.Join(err, os.RemoveAll(staged))
	}
	return len(gaps), os.Rename(staged, path)
}

// gapsIn makes one gap for all the cells that break the same clause at the same check.
func gapsIn(report *reports.Report) (gaps []matrix.Gap) {
	patterns := map[string]map[string]bool{}
	for _, result := range report.Results {
		for _, failure := range result.Failures {
			if failure.Gap != "" || result.Outcome != reports.Failed {
				continue
			}
			id := fmt.Sprintf("%.70s", strings.ToLower(failure.Clause)+"-"+failure.Check)
			i := slices.IndexFunc(gaps, func(gap matrix.Gap) bool { return gap.ID == id })
			if i < 0 {
				i, patterns[id] = len(gaps), map[string]bool{}
				gaps = append(gaps, matrix.Gap{ID: id, Reason: "To be explained. Expected: " + failure.Expected, Link: "to be tracked"})
			}
			patterns[id][patternFor(failure.Seen)] = true
			gaps[i].Fails = map[string]string{failure.Check: strings.Join(slices.Sorted(maps.Keys(patterns[id])), "|")}
			if !slices.Contains(gaps[i].Cells, result.ID) {
				gaps[i].Cells = append(gaps[i].Cells, result.ID)
			}
		}
	}
	return gaps
}

// varying matches what may differ from run to run: the name after a kind, and any word with both digits and other characters.
var varying = regexp.MustCompile(`\b[A-Z][a-z]+(?:[A-Z][a-z]+)+ \S+|\S*\d[^\s\d]\S*|\S*[^\s\d]\d\S*`)

// patternFor keeps the first clause of what was seen, less what varies.
func patternFor(seen string) string {
	seen, _, _ = strings.Cut(seen, "\n")
	seen, _, _ = strings.Cut(seen, ";")
	fixed := varying.Split(seen, -1)
	for i := range fixed {
		fixed[i] = regexp.QuoteMeta(fixed[i])
	}
	pattern := "^" + strings.Join(fixed, `.+`)
	// A match may not end inside a number, as "found 1" would in "found 12", even where another alternative fits.
	if strings.TrimRight(pattern, "0123456789") != pattern {
		pattern += `($|[;\n])`
	}
	return pattern
}
