// Package suites joins the bundled contracts and subjects to the framework. Its Ginkgo suite and
// the CLI are two doors to the same plan, and so to the same report.
package suites

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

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
	CRDs string
	// Matrices are folders that each hold a contract of your own.
	Matrices []string
	// MatrixFS holds more such folders, as from go:embed. Each has contract.yaml at its root.
	MatrixFS []fs.FS
	Filter   reports.Filter

	// Backend is envtest, kind or existing.
	Backend string
	// Topology is the path of a topology file. Empty means a hub and two members.
	Topology string
	// KubernetesVersion is for envtest, and NodeImage and Keep are for kind.
	KubernetesVersion, NodeImage string
	Keep                         bool
	// Parallel is the number of workers. Zero means one, except for a bundled subject on envtest.
	Parallel int

	// These are as in framework.Options.
	Thorough, Faults, Refusals, Upgrade, Slow, RequireComplete bool
	MaxClusters                                                *int
	Repeat                                                     int
	Shuffle                                                    uint64
	Debugger                                                   *framework.Debugger

	// Out is the folder for results. Empty keeps nothing.
	Out string
	// Progress is told when binaries are being installed and clusters made, and of whatever else takes long.
	Progress io.Writer
}

// Options loads all that a request names, and every contract whole, since the caller may change the filter or the subject.
func (r Request) Options() (framework.Options, error) {
	file, err := readSubject(cmp.Or(r.Subject, DefaultSubject))
	if err != nil {
		return framework.Options{}, err
	}
	return r.options(file, func(*matrix.Subject, *matrix.Contract) bool { return true })
}

func (r Request) options(file subjectFile, needs func(*matrix.Subject, *matrix.Contract) bool) (options framework.Options, err error) {
	options = framework.Options{
		Filter: r.Filter, Thorough: r.Thorough, Faults: r.Faults, Refusals: r.Refusals, Upgrade: r.Upgrade, Slow: r.Slow, RequireComplete: r.RequireComplete, MaxClusters: r.MaxClusters,
		Repeat: r.Repeat, Shuffle: r.Shuffle, Debugger: r.Debugger, Out: r.Out, Progress: r.Progress, Command: r.Command,
	}
	if r.Parallel < 0 || r.Repeat < 0 || (r.MaxClusters != nil && *r.MaxClusters < 0) {
		return options, errors.New("--parallel, --repeat and --max-clusters cannot be negative")
	}
	if r.Refusals && !r.Faults {
		return options, errors.New("--refusals goes with --faults")
	}
	if r.Parallel > 1 && (r.Debugger != nil || r.Backend == backendExisting) {
		return options, errors.New("--parallel goes with neither --debug, --attach nor --backend existing, which have one hub")
	}
	outline := file.outline()
	options.Contracts, err = r.contracts(bundledContracts, outline.Contracts, func(contract *matrix.Contract) bool { return needs(outline, contract) })
	if err != nil {
		return options, err
	}
	options.Filter.Scenarios = portable(r.Filter.Scenarios...)
	for _, name := range r.Filter.Scenarios {
		file, err := readFile(name)
		if err != nil {
			return options, err
		}
		scenarios, err := matrix.AddScenarios(file, definitions(options.Contracts)...)
		if err != nil {
			return options, err
		}
		options.Scenarios = append(options.Scenarios, scenarios...)
	}
	if options.Topology, options.Backend, err = r.Clusters(); err != nil {
		return options, err
	}
	if warm, isLocal := options.Backend.(clusters.Warm); isLocal {
		// A worker waits for the rest once it has set the cluster up.
		warm.Early = true
		options.Backend = warm
	}
	options.Subject = framework.Subject{Dir: file.dir, CRDFolder: r.CRDs}
	options.Subject.Subject, err = file.parse(options.Contracts)
	return options, err
}

// Plan loads and checks all that a request needs.
func (r Request) Plan() (*framework.Plan, error) {
	file, err := readSubject(cmp.Or(r.Subject, DefaultSubject))
	if err != nil {
		return nil, err
	}
	options, err := r.options(file, r.needs)
	if err != nil {
		return nil, err
	}
	return framework.NewPlan(options)
}

// Workers is how many of a plan's cells, or batches of cells, run at once. Someone else's subject
// gets one unless the request or its file asks for more, since two copies of it may not get along.
func (r Request) Workers(plan *framework.Plan) int {
	// Another control plane pays for its start after this many batches in which a program runs.
	const most, batchesEach = 4, 5
	if r.Parallel > 0 || r.Debugger != nil || cmp.Or(r.Backend, DefaultBackend) != DefaultBackend {
		return max(r.Parallel, 1)
	}
	if !slices.Contains(BundledSubjects(), cmp.Or(r.Subject, DefaultSubject)) {
		// The sweep makes many batches of one.
		if r.Faults {
			return max(plan.Parallel(), 1)
		}
		return max(min(plan.Parallel(), len(plan.Batches())), 1)
	}
	filtered := r.Filter.Label != "" || len(r.Filter.Cells)+len(r.Filter.Scenarios) > 0
	if warm := (clusters.Warm{Envtest: clusters.Envtest{Version: r.KubernetesVersion}}).Planes(); filtered && warm > 0 {
		return warm
	}
	var slow int
	for _, batch := range plan.Batches() {
		if batch[0].Unsupported == "" && !slices.Contains(batch[0].Labels, matrix.SchemaRole) {
			slow++
		}
	}
	// Cells spend much of their time waiting for silence, so there may be more workers than cores.
	return max(min(slow/batchesEach, runtime.NumCPU()+1, most), 1)
}

// Begin is Plan for a run that is about to start. It first removes any older report from Out,
// and then writes one in which nothing has run, which is what a killed run leaves. Until this process ends, no other can begin a run there.
func (r Request) Begin() (*framework.Plan, error) { return r.begin(r.Plan) }

func (r Request) begin(makePlan func() (*framework.Plan, error)) (*framework.Plan, error) {
	if r.Out != "" {
		err := lockOut(r.Out)
		if err == nil {
			err = reports.Reset(r.Out)
		}
		if err != nil {
			return nil, fmt.Errorf("prepare the output folder: %w", err)
		}
	}
	plan, err := makePlan()
	if err == nil {
		err = plan.CheckClusterLimit()
	}
	if err != nil || r.Out == "" {
		return plan, err
	}
	return plan, plan.Report().Write(r.Out)
}
