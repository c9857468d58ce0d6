package suites

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites/annotation"
	"github.com/fleetproof/fleetproof/suites/claim"
	"github.com/fleetproof/fleetproof/suites/fulfilment"
	"github.com/fleetproof/fleetproof/suites/namespace"
	"github.com/fleetproof/fleetproof/suites/work"
)

//go:generate go test -run TestClauseReferenceIsCurrent . -update

//go:embed subjects/*.yaml
var bundledSubjects embed.FS

// Contracts returns the bundled contracts, followed by the one in each of the folders.
func Contracts(matrices ...string) ([]*framework.Contract, error) {
	loaders := []func() (*framework.Contract, error){claim.Contract, namespace.Contract, work.Contract, annotation.Contract, fulfilment.Contract}
	for _, dir := range portable(matrices...) {
		loaders = append(loaders, func() (*framework.Contract, error) { return readContract(dir) })
	}
	contracts := make([]*framework.Contract, len(loaders))
	var loading errgroup.Group
	for i, load := range loaders {
		loading.Go(func() (err error) {
			contracts[i], err = load()
			return err
		})
	}
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return contracts, matrix.CheckTogether(definitions(contracts)...)
}

// readContract reads a contract that has no Go parts, and the CRDs in its folder crds if it has one.
func readContract(dir string) (*framework.Contract, error) {
	definition, err := matrix.ReadContract(dir)
	if err != nil {
		return nil, err
	}
	contract := &framework.Contract{Contract: definition}
	if contract.CRDs, err = framework.ReadCRDs(filepath.Join(dir, "crds")); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return contract, err
}

func definitions(contracts []*framework.Contract) []*matrix.Contract {
	all := make([]*matrix.Contract, len(contracts))
	for i, contract := range contracts {
		all[i] = contract.Contract
	}
	return all
}

// BundledSubjects lists the names of the subjects that are built in.
func BundledSubjects() []string {
	names, _ := fs.Glob(bundledSubjects, "subjects/*.yaml")
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

func loadSubject(name string, contracts []*framework.Contract) (framework.Subject, error) {
	file, dir := matrix.File{Name: "suites/subjects/" + name + ".yaml"}, os.TempDir()
	var err error
	if slices.Contains(BundledSubjects(), name) {
		file.Text, err = bundledSubjects.ReadFile("subjects/" + name + ".yaml")
	} else if file, err = readFile(name); err == nil {
		dir, err = filepath.Abs(filepath.Dir(name))
	} else if errors.Is(err, fs.ErrNotExist) && filepath.Ext(name) == "" {
		err = fmt.Errorf("%s (or give the path of a subject file)", suggest.Unknown("subject", name, BundledSubjects()))
	}
	if err != nil {
		return framework.Subject{}, err
	}
	subject, err := matrix.ParseSubject(file, definitions(contracts)...)
	return framework.Subject{Subject: subject, Dir: dir}, err
}
