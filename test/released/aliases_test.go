package released_test

import (
	"context"
	"io"
	"time"

	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// has compiles only if a field has exactly the given type.
func has[T any](*T) {}

// These types are aliases of internal ones, which apidiff does not look into. This compiles only while they have their released shape.
var _ = func(a framework.Access, co framework.Company, c framework.Contract, d *framework.Debugger, f framework.Fake, i framework.Invariant, o framework.Options, s framework.Subject) {
	_ = framework.Command(func(context.Context, fakes.Fake) error { return nil })
	_ = framework.Controller(func(context.Context, *rest.Config) error { return nil })
	_ = framework.Latency(func(*history.Cell) []time.Duration { return nil })
	_ = framework.StartFake(func(context.Context, framework.Access) (fakes.Fake, error) { return nil, nil })

	has[*rest.Config](&a.Hub)
	has[*rest.Config](&a.Home)
	has[string](&a.HomeName)
	has[func(context.Context, string) (func() error, error)](&a.NewCluster)

	has[[]string](&co.Roles)
	has[matrix.Settings](&co.Settings)

	has[*matrix.Contract](&c.Contract)
	has[framework.CRDs](&c.CRDs)
	has[map[string]framework.CRDs](&c.BundledCRDs)
	has[map[string]framework.Fake](&c.Fakes)
	has[[]framework.Invariant](&c.Invariants)
	has[framework.Invariant](&c.Convergence)
	has[map[string]framework.Latency](&c.Latencies)

	has[io.Reader](&d.In)
	has[io.Writer](&d.Out)
	has[string](&d.Attach)

	has[func(matrix.Arguments, framework.Company) (framework.StartFake, error)](&f.Configure)
	has[func(string, matrix.Arguments) (framework.Command, error)](&f.Parse)

	has[string](&i.Name)
	has[string](&i.Expected)
	has[func(*history.Cell) []history.Breach](&i.Judge)

	has[framework.Subject](&o.Subject)
	has[[]*framework.Contract](&o.Contracts)
	has[clusters.Backend](&o.Backend)
	has[*matrix.Topology](&o.Topology)
	has[reports.Filter](&o.Filter)
	has[[]*matrix.Scenario](&o.Scenarios)
	has[bool](&o.Thorough)
	has[bool](&o.Faults)
	has[bool](&o.Slow)
	has[bool](&o.RequireComplete)
	has[*int](&o.MaxClusters)
	has[int](&o.Repeat)
	has[uint64](&o.Shuffle)
	has[*framework.Debugger](&o.Debugger)
	has[string](&o.Out)
	has[func(string) string](&o.Command)

	has[*matrix.Subject](&s.Subject)
	has[string](&s.Dir)
	has[string](&s.CRDFolder)
	has[map[string]framework.Controller](&s.InProcess)
}
