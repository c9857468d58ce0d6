// Package suites joins the bundled contracts and subjects to the framework. Its Ginkgo suite and
// the CLI are two doors to the same plan, and so to the same report.
package suites

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites/claim"
)

//go:embed subjects/*.yaml
var bundledSubjects embed.FS

// Defaults of a Request.
const (
	DefaultSubject = "as-published"
	DefaultBackend = "envtest"
	DefaultOut     = "fleetproof-report"
)

// Request is a run as a user asks for it. The zero value runs every contract on the default subject.
type Request struct {
	// Subject is the name of a bundled subject, or the path of a subject file.
	Subject string
	// CRDs is a folder that replaces the subject's own.
	CRDs    string
	Backend string
	Filter  reports.Filter
	// Thorough, Faults and Slow are as in framework.Options.
	Thorough, Faults, Slow bool
	// Out is the folder for results. Empty keeps nothing.
	Out string
	// Progress is told when binaries are being installed.
	Progress io.Writer
}

// Contracts returns the bundled contracts.
func Contracts() ([]*framework.Contract, error) {
	contract, err := claim.Contract()
	return []*framework.Contract{contract}, err
}

func definitions(contracts []*framework.Contract) []*matrix.Contract {
	all := make([]*matrix.Contract, len(contracts))
	for i, contract := range contracts {
		all[i] = contract.Contract
	}
	return all
}

// Options loads all that a request names.
func (r Request) Options() (framework.Options, error) {
	options := framework.Options{Filter: r.Filter, Thorough: r.Thorough, Faults: r.Faults, Slow: r.Slow, Out: r.Out, Command: r.Command}
	var err error
	if options.Contracts, err = Contracts(); err != nil {
		return options, err
	}
	for _, name := range r.Filter.Scenarios {
		file, err := matrix.ReadFile(name)
		if err != nil {
			return options, err
		}
		scenarios, err := matrix.AddScenarios(file, definitions(options.Contracts)...)
		if err != nil {
			return options, err
		}
		options.Scenarios = append(options.Scenarios, scenarios...)
	}
	if options.Backend, err = r.backend(); err != nil {
		return options, err
	}
	options.Subject, err = loadSubject(cmp.Or(r.Subject, DefaultSubject), options.Contracts)
	options.Subject.CRDFolder = r.CRDs
	return options, err
}

// Plan loads and checks all that a request names.
func (r Request) Plan() (*framework.Plan, error) {
	options, err := r.Options()
	if err != nil {
		return nil, err
	}
	return framework.NewPlan(options)
}

func (r Request) backend() (clusters.Backend, error) {
	if name := cmp.Or(r.Backend, DefaultBackend); name != DefaultBackend {
		return nil, errors.New(suggest.Unknown("backend", name, []string{DefaultBackend}))
	}
	return clusters.Envtest{Progress: r.Progress}, nil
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
	} else if file, err = matrix.ReadFile(name); err == nil {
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

// Command is the CLI's form of the request, whichever door it came through: for one cell, or with "" for all.
func (r Request) Command(cell string) string {
	words := []string{"fleetproof", "verify", "--subject", cmp.Or(r.Subject, DefaultSubject)}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	set := func(flag string, on bool) {
		if on {
			words = append(words, flag)
		}
	}
	add("--crds", r.CRDs)
	if r.Backend != DefaultBackend {
		add("--backend", r.Backend)
	}
	add("--scenario", r.Filter.Scenarios...)
	set("--thorough", r.Thorough)
	add("--cell", cell)
	if cell == "" {
		add("--contract", r.Filter.Contracts...)
		add("--label-filter", r.Filter.Label)
		add("--cell", r.Filter.Cells...)
		set("--faults", r.Faults)
		set("--slow", r.Slow)
	}
	return process.Join(words)
}

// Begin is Plan for a run that is about to start. It first removes any older report from Out,
// and then writes one in which nothing has run, which is what a killed run leaves.
func (r Request) Begin() (*framework.Plan, error) {
	if err := reports.Reset(r.Out); err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	plan, err := r.Plan()
	if err != nil {
		return nil, err
	}
	return plan, plan.Report().Write(r.Out)
}
