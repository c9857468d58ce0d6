// Package contract joins a contract's YAML to its Go: CRDs, fakes and invariants.
package contract

import (
	"cmp"
	"context"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// CRDs is a set of CustomResourceDefinitions.
type CRDs = []*apiextensionsv1.CustomResourceDefinition

// Contract is a contract's YAML with the Go that goes with it.
type Contract struct {
	*matrix.Contract

	// CRDs are installed for a subject that brings none.
	CRDs CRDs
	// BundledCRDs are the sets that a subject can name as bundled:NAME.
	BundledCRDs map[string]CRDs
	// Fakes holds the fake for each role that has one.
	Fakes map[string]Fake
	// Invariants are judged over the history of every cell in which an actor runs.
	Invariants []Invariant
	// Convergence finds what is left to do in the last state of a history. The step converge waits for it.
	Convergence Invariant
	// Latencies are what a scenario can list under measures.
	Latencies map[string]Latency
	// Delivery, if set, lets a report chart a failure by cluster. It returns nil for a version that gives no cluster anything.
	Delivery func(history.Version) *history.Delivery
}

// Latency returns how long each reaction of one sort took in a history.
type Latency func(*history.Cell) []time.Duration

// Invariant is a promise that is judged over a history.
type Invariant struct {
	// Name is how failures, gaps and a scenario's breaks refer to it.
	Name string
	// Expected says what should hold.
	Expected string
	Judge    func(*history.Cell) []history.Breach
	// Clauses are those that it can find broken. Empty means any.
	Clauses []string
	// Kinds are those whose writes it looks at, for the report's count. Empty means all.
	Kinds []string
}

// Fake connects a role's fake to scenarios. Both functions only check their input, so that lint can call them.
type Fake struct {
	// Configure reads a scenario's options for the fake.
	Configure func(options matrix.Arguments, cell Company) (StartFake, error)
	// Parse reads a step's message. It is nil for a fake that takes none.
	Parse func(do string, with matrix.Arguments) (Command, error)
}

// Company is what a fake may need to know about its cell.
type Company struct {
	// Roles are all those that are played, by the subject or by fakes.
	Roles    []string
	Settings matrix.Settings
}

// StartFake runs a fake until the context ends.
type StartFake func(context.Context, Access) (fakes.Fake, error)

// Access is how a fake reaches its clusters.
type Access struct {
	Hub *rest.Config
	// HubHasControllers is true for a hub with a controller manager of its own, which envtest lacks.
	HubHasControllers bool
	// Home is the cluster that the fake runs on, and HomeName its name. Both are unset
	// for a role that runs on a member, in a cell that has none.
	Home     *rest.Config
	HomeName string
	// NewCluster brings up a real cluster, and starts on it each role that runs on a member.
	// It is set in a cell that needs new clusters. Teardown removes any that is left.
	NewCluster func(ctx context.Context, name string) (remove func() error, err error)
}

// Command tells a running fake to do something.
type Command func(context.Context, fakes.Fake) error

// Names of the invariants that every contract has.
const (
	OwnFields = "own-fields"
	StaysUp   = "stays-up"
	// ComesToRest and SameEnd are judged only for a role that gives them a clause.
	ComesToRest = "comes-to-rest"
	SameEnd     = "same-end"
	// Converges is the check that a step converge fails.
	Converges = "converges"
)

// DescribeInvariants returns those that are judged in every cell. Like the other functions
// here it is no method, because package framework would publish that with the type.
func DescribeInvariants(c *Contract) []reports.Invariant {
	all := []reports.Invariant{{Name: OwnFields}, {Name: StaysUp}, {Name: ComesToRest}, {Name: SameEnd}}
	for _, role := range c.Roles {
		for i, clause := range []string{role.Ownership, role.StaysUp, role.Rests, role.SameEnd} {
			if clause != "" {
				all[i].Clauses = append(all[i].Clauses, clause)
			}
		}
	}
	all = append(all[:2], slices.DeleteFunc(all[2:], func(invariant reports.Invariant) bool { return invariant.Clauses == nil })...)
	for _, rule := range c.Contract.Invariants {
		all = append(all, reports.Invariant{Name: rule.Name, Clauses: []string{rule.Clause}})
	}
	for _, invariant := range c.Invariants {
		all = append(all, reports.Invariant{Name: invariant.Name, Clauses: invariant.Clauses})
	}
	return all
}

// InvariantNames lists the names that a gap or a scenario's breaks can use.
func InvariantNames(c *Contract) (names []string) {
	for _, invariant := range DescribeInvariants(c) {
		names = append(names, invariant.Name)
	}
	if HasConvergence(c) {
		names = append(names, cmp.Or(c.Convergence.Name, Converges))
	}
	return names
}

// HasConvergence reports whether the contract says what it is to converge, in Go or in YAML.
func HasConvergence(c *Contract) bool {
	return c.Convergence.Judge != nil || len(c.ConvergenceRules) > 0
}

// Complete returns a copy of an object with what the contract knows about its kind filled in.
func Complete(c *Contract, fields matrix.Object) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(fields)}
	if kind := c.KindOf(fields); kind.Kind != "" {
		if object.SetKind(kind.GroupVersionKind().Kind); object.GetAPIVersion() == "" {
			object.SetAPIVersion(kind.APIVersion)
		}
		if !kind.Namespaced {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" {
			object.SetNamespace(metav1.NamespaceDefault)
		}
	}
	return object
}

// DescribeGap returns a gap as a report gives it.
func DescribeGap(gap matrix.Gap) reports.Gap {
	return reports.Gap{ID: gap.ID, Reason: gap.Reason, Link: gap.Link}
}

// IsCommand reports whether steps run a process in a contract's cells, which then does not start with them.
func IsCommand(c *Contract, process *matrix.Process) bool {
	return slices.ContainsFunc(process.Roles, func(role string) bool { return c.Role(role).Command })
}
