// Package framework runs cells against a subject and returns their results.
// It knows no contract by name: package suites binds each contract's YAML to its Go parts.
package framework

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

type (
	// CRDs is a set of CustomResourceDefinitions.
	CRDs = contract.CRDs
	// Contract is a contract's YAML (the embedded *matrix.Contract) with the Go that goes with it: its CRDs and
	// BundledCRDs, the Fakes of its roles, its Invariants, its Convergence and the Latencies that it can measure.
	Contract = contract.Contract
	// Latency returns how long each reaction of one sort took in a history.
	Latency = contract.Latency
	// Invariant is a promise that its function Judge tests on a history. It has a Name, and says in Expected what should hold.
	Invariant = contract.Invariant
	// Fake connects a role's fake to scenarios. Configure reads a scenario's options for it, and Parse a step's message.
	Fake = contract.Fake
	// Company is what a fake may need to know about its cell: the Roles that are played, and the Settings.
	Company = contract.Company
	// StartFake runs a fake until the context ends.
	StartFake = contract.StartFake
	// Access is how a fake reaches the Hub and its Home cluster, and how it brings up a NewCluster.
	Access = contract.Access
	// Command tells a running fake to do something.
	Command = contract.Command

	// Subject is a subject file (the embedded *matrix.Subject) and the Dir where its relative paths start.
	// CRDFolder replaces the file's CRDs, and InProcess holds a Controller to run in place of each named process.
	Subject = subject.Subject
	// Controller is a subject's program as a Go function. It runs until the context ends, and may be called again.
	Controller = subject.Controller
	// Debugger makes a run interactive on In and Out: it lifts deadlines, streams logs and pauses before each teardown.
	// Attach names a process that the person starts, in place of the harness.
	Debugger = debug.Debugger
	// Options say what to run: a Subject, its Contracts and a Backend. The other fields go with the flags of fleetproof verify.
	Options = plan.Options
)

// ReadCRDs returns the definitions in a file, or in the files of a folder.
func ReadCRDs(path string) (CRDs, error) { return subject.ReadCRDs(path) }

// CRDsOf returns those of the definitions that a contract has a kind for.
func CRDsOf(definition *matrix.Contract, all CRDs) CRDs { return contract.CRDsOf(definition, all) }

// EmptyCRD defines a kind whose objects have only metadata.
func EmptyCRD(kind matrix.Kind) *apiextensionsv1.CustomResourceDefinition {
	return contract.EmptyCRD(kind)
}

// LintCell reports what is wrong with a cell whatever the subject.
func LintCell(c *Contract, cell *matrix.Cell) error { return plan.LintCell(c, cell) }

// LintSubject reports what is wrong with a subject on any machine, so it looks for no file and reads no environment variable.
func LintSubject(file *matrix.Subject, contracts []*Contract) error {
	return plan.LintSubject(file, contracts)
}

// Version is the version of the fleetproof module in this program, or "devel" when the build has none.
func Version() string { return plan.Version() }

// Warnings names what is probably a mistake in a contract that passes LintCell.
func Warnings(c *Contract) []string { return plan.Warnings(c) }
