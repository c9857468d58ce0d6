package matrix

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

const scenariosDir = "scenarios"

// scenarioFinder reads the scenarios in a contract's folder, and warns of any that lies where it would be passed over.
type scenarioFinder struct {
	folder   fs.FS
	read     func(file string) (File, error)
	contract *Contract
	// above holds the folders that lead to the present one, since a link may lead back to any of them.
	above []fs.FileInfo
}

var scenarioHeader = regexp.MustCompile(`(?m)(^|[{,]\s*)"?kind"?:\s*["']?Scenario\b`)

// search reads a folder. Outside the folder scenarios it looks only one level down, because a contract may share its folder with a whole project.
func (f *scenarioFinder) search(dir string, inScenarios bool) error {
	entries, err := fs.ReadDir(f.folder, dir)
	if err != nil && inScenarios {
		return err
	}
	var errs []error
	for _, entry := range entries {
		// Editors keep their locks and backups beside a file.
		if !strings.HasPrefix(entry.Name(), ".#") && !strings.HasPrefix(entry.Name(), "._") && !strings.HasSuffix(entry.Name(), "~") && !strings.HasSuffix(entry.Name(), "#") {
			name := path.Join(dir, entry.Name())
			errs = append(errs, f.visit(name, inScenarios || name == scenariosDir))
		}
	}
	return errors.Join(errs...)
}

func (f *scenarioFinder) visit(name string, inScenarios bool) error {
	info, err := fs.Stat(f.folder, name)
	isYAML := slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
	switch {
	case err != nil && inScenarios:
		return fmt.Errorf("contract %s: %w", f.contract.Name, err)
	case err != nil:
	case info.IsDir():
		if (inScenarios || path.Dir(name) == ".") && !slices.ContainsFunc(f.above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			f.above = append(f.above, info)
			defer func() { f.above = f.above[:len(f.above)-1] }()
			return f.search(name, inScenarios)
		}
	case inScenarios && isYAML:
		file, err := f.read(name)
		if err == nil {
			_, err = AddScenarios(file, f.contract)
		}
		return err
	case info.Mode().IsRegular() && (inScenarios || isYAML) && !strings.HasSuffix(name, ".md") && !strings.HasSuffix(name, ".swp"):
		if file, err := f.read(name); err == nil && scenarioHeader.Match(file.Text) {
			f.contract.Warnings = append(f.contract.Warnings, file.Name+" holds a scenario that does not run: only the .yaml and .yml files under scenarios do")
		}
	}
	return nil
}
