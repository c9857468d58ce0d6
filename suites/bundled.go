package suites

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
)

//go:embed subjects/*.yaml
var bundledSubjects embed.FS

// BundledSubjects lists the names of the subjects that are built in.
func BundledSubjects() []string {
	names, _ := fs.Glob(bundledSubjects, "subjects/*.yaml")
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

// subjectFile is a subject's file before it has been checked against any contract.
type subjectFile struct {
	matrix.File
	// dir is where its relative paths start.
	dir string
}

func readSubject(name string) (file subjectFile, err error) {
	file.Name, file.dir = "suites/subjects/"+name+".yaml", os.TempDir()
	if slices.Contains(BundledSubjects(), name) {
		file.Text, err = bundledSubjects.ReadFile("subjects/" + name + ".yaml")
	} else if file.File, err = readFile(name); err == nil {
		file.dir, err = filepath.Abs(filepath.Dir(name))
	} else if errors.Is(err, fs.ErrNotExist) && filepath.Ext(name) == "" {
		err = fmt.Errorf("%s (or give the path of a subject file)", suggest.Unknown("subject", name, BundledSubjects()))
	}
	return file, err
}

// parse checks the subject against contracts. If it plays a role of a bundled contract that it has not listed, the error says so.
func (f subjectFile) parse(contracts []*framework.Contract) (*matrix.Subject, error) {
	subject, err := matrix.ParseSubject(f.File, definitions(contracts)...)
	if err == nil {
		return subject, nil
	}
	outline := f.outline()
	for _, process := range outline.Processes {
		for _, role := range process.Roles {
			if slices.ContainsFunc(contracts, func(c *framework.Contract) bool { return c.Role(role).Name != "" }) {
				continue
			}
			for _, bundled := range bundledContracts {
				if contract, _ := matrix.BundledOutline(bundled.name); !bundled.byRole && contract != nil && contract.Owes(role) {
					err = errors.Join(err, outline.At("processes").Errorf("role %s belongs to contract %s, which has to be listed under contracts", role, bundled.name))
				}
			}
		}
	}
	return subject, err
}

// outline returns as much of the subject as can be read without contracts. Checking it against them reports any fault.
func (f subjectFile) outline() *matrix.Subject {
	subject, _ := matrix.ParseSubject(f.File)
	return cmp.Or(subject, &matrix.Subject{})
}
