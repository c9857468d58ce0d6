package suites

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites/annotation"
	"github.com/fleetproof/fleetproof/suites/claim"
	"github.com/fleetproof/fleetproof/suites/fulfilment"
	"github.com/fleetproof/fleetproof/suites/namespace"
	"github.com/fleetproof/fleetproof/suites/placement"
	"github.com/fleetproof/fleetproof/suites/rollout"
	"github.com/fleetproof/fleetproof/suites/work"
)

//go:generate go test -run TestClauseReferenceIsCurrent . -update

// bundledContract is a contract that is built into fleetproof.
type bundledContract struct {
	name string
	load func() (*framework.Contract, error)
	// byRole is true for the first five, which apply to any subject that plays one of their roles. Any other exists
	// only for a subject that names it under contracts, so that adding it changes nothing for an existing subject file.
	byRole bool
}

// existsFor reports whether a subject that lists these contracts has this one.
func (b bundledContract) existsFor(listed []string) bool {
	return b.byRole || slices.Contains(listed, b.name)
}

var bundledContracts = []bundledContract{
	{"claim", claim.Contract, true}, {"namespace", namespace.Contract, true}, {"work", work.Contract, true},
	{"annotation", annotation.Contract, true}, {"fulfilment", fulfilment.Contract, true},
	{"placement", placement.Contract, false}, {"rollout", rollout.Contract, false},
}

// Contracts returns the bundled contracts that apply by role, followed by the one in each of the folders.
// One from a folder takes the place of a bundled one of its name.
func Contracts(matrices ...string) ([]*framework.Contract, error) {
	return Request{Matrices: matrices}.contracts(bundledContracts, nil, everyContract)
}

func everyContract(*matrix.Contract) bool { return true }

// contracts also returns the named ones. It leaves out the scenarios and the Go of each bundled contract that is not needed.
func (r Request) contracts(bundled []bundledContract, named []string, needed func(outline *matrix.Contract) bool) ([]*framework.Contract, error) {
	var own []*framework.Contract
	for _, dir := range portable(r.Matrices...) {
		contract, err := readContract(dir)
		if err != nil {
			return nil, err
		}
		own = append(own, contract)
	}
	for _, folder := range r.MatrixFS {
		contract, err := readContractFS(folder)
		if err != nil {
			return nil, err
		}
		own = append(own, contract)
	}
	bundled = slices.DeleteFunc(slices.Clone(bundled), func(b bundledContract) bool {
		return slices.ContainsFunc(own, func(contract *framework.Contract) bool { return contract.Name == b.name })
	})
	unnamed := func(b bundledContract) bool { return !b.existsFor(named) }
	for _, b := range bundled {
		if unnamed(b) && slices.Contains(r.Filter.Contracts, b.name) {
			return nil, fmt.Errorf("contract %s applies only to a subject that lists it under contracts, as the bundled subject hardened does", b.name)
		}
	}
	bundled = slices.DeleteFunc(bundled, unnamed)
	contracts := make([]*framework.Contract, len(bundled))
	var loading errgroup.Group
	for i, b := range bundled {
		loading.Go(func() error {
			outline, err := matrix.BundledOutline(b.name)
			if contracts[i] = (&framework.Contract{Contract: outline}); err == nil && needed(outline) {
				contracts[i], err = b.load()
			}
			return err
		})
	}
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	contracts = append(contracts, own...)
	for _, contract := range contracts {
		addYAMLFakes(contract)
	}
	return contracts, matrix.CheckTogether(definitions(contracts)...)
}

// needs reports whether a run could include a contract, or refers to one of its cells.
func (r Request) needs(subject *matrix.Subject, contract *matrix.Contract) bool {
	selectors := slices.Clone(r.Filter.Cells)
	for _, gap := range subject.KnownGaps {
		selectors = append(selectors, gap.Cells...)
	}
	// A scenario file may be of any contract, and a label is misspelt only if no contract has it.
	if len(r.Filter.Scenarios) > 0 || r.Filter.Label != "" ||
		slices.ContainsFunc(selectors, func(selector string) bool { return strings.HasPrefix(selector, contract.Name+"/") }) {
		return true
	}
	played := len(subject.Processes) == 0 || slices.ContainsFunc(subject.Processes, func(p matrix.Process) bool { return slices.ContainsFunc(p.Roles, contract.Owes) })
	chosen := len(r.Filter.Contracts) == 0 || slices.Contains(r.Filter.Contracts, contract.Name)
	return chosen && (slices.Contains(subject.Contracts, contract.Name) || (played && (len(subject.Contracts) == 0 || contract.Provisional)))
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

// readContractFS is readContract for a folder that need not be on disk.
func readContractFS(folder fs.FS) (contract *framework.Contract, err error) {
	contract = &framework.Contract{}
	if contract.Contract, err = matrix.ReadContractFS(folder, "."); err != nil {
		return nil, err
	}
	if _, err := fs.Stat(folder, "crds"); errors.Is(err, fs.ErrNotExist) {
		return contract, nil
	}
	// kustomize reads only from a disk, and may refer to folders beside crds.
	dir, err := os.MkdirTemp("", "fleetproof-contract-")
	if err != nil {
		return nil, err
	}
	if err = os.CopyFS(dir, folder); err == nil {
		contract.CRDs, err = framework.ReadCRDs(filepath.Join(dir, "crds"))
	}
	return contract, errors.Join(err, os.RemoveAll(dir))
}

func definitions(contracts []*framework.Contract) []*matrix.Contract {
	all := make([]*matrix.Contract, len(contracts))
	for i, contract := range contracts {
		all[i] = contract.Contract
	}
	return all
}
