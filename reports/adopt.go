package reports

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/owned"
)

// Earlier releases kept no list of their files, so those are known by their names and content.
// The Makefile has the same signatures.
var (
	signatures = map[string]*regexp.Regexp{
		JSONFile:     regexp.MustCompile(`^\{\n  "apiVersion": "fleetproof/v1",\n`),
		MarkdownFile: regexp.MustCompile(`^# Compliance report: `),
		HTMLFile:     regexp.MustCompile(`(?m)^<p class="muted">fleetproof compliance report</p>$`),
		JUnitFile:    regexp.MustCompile(`(?m)^  <testsuite name="[^"]*" tests="\d+" failures="\d+" errors="\d+" skipped="\d+" time="[^"]*">`),
	}
	logName     = regexp.MustCompile(`^(process|fake)-.+\.log$`)
	historyName = regexp.MustCompile(`^(.+-)?(objects\.yaml|versions\.jsonl|requests\.jsonl)$`)
	// kindLog is a file that kind exports for a cluster.
	kindLog = regexp.MustCompile(`^(` + CellsDir + `/_clusters/[^/]+)/(kind-version\.txt|[a-z]+-info\.txt|[^/]+-(control-plane|worker)\d*/.+)$`)
)

// adopt lists as ours the files that an earlier release wrote in a folder that has no list.
func adopt(out owned.Folder) error {
	if _, listed, err := out.Marked(); err != nil || listed {
		return err
	}
	// Nothing is claimed until all is known, as the first claim makes the marker a list.
	var names []string
	for _, name := range reportFiles {
		if content, err := out.ReadAny(name); err == nil && signatures[name].Match(content) {
			names = append(names, name)
		}
	}
	// What cannot be read stays the user's.
	_ = fs.WalkDir(os.DirFS(string(out)), CellsDir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() && isEarlierEvidence(out, name) {
			names = append(names, name)
		}
		return nil
	})
	for _, name := range names {
		if content, err := out.ReadAny(name); err == nil {
			if err := out.Claim(name, content); err != nil {
				return err
			}
		}
	}
	return nil
}

func isEarlierEvidence(out owned.Folder, name string) bool {
	exists := func(name string) bool { _, err := os.Lstat(out.Path(name)); return err == nil }
	if match := kindLog.FindStringSubmatch(name); match != nil {
		return exists(match[1] + "/kind-version.txt")
	}
	dir, base := path.Split(name)
	var result Result
	text, err := out.ReadAny(dir + resultFile)
	// The result is written last, so a killed run may have left evidence without one. A copy of a cell's folder has another's.
	saved := err == nil && json.Unmarshal(text, &result) == nil && path.Join(CellsDir, result.ID) == strings.TrimSuffix(dir, "/")
	if !saved && (exists(dir+resultFile) || !exists(dir+"versions.jsonl")) {
		return false
	}
	if match := historyName.FindStringSubmatch(base); match != nil {
		return exists(dir + match[1] + "versions.jsonl")
	}
	return base == resultFile || logName.MatchString(base)
}
