package e2e_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// draft writes a contract for the Database of examples/operator. It returns what was printed, and the flags that name the draft.
func (u user) draft(arguments ...string) (output string, flags []string) {
	u.t.Helper()
	out := filepath.Join(u.dir, "contract")
	output = u.run(0, binary, append([]string{"draft", "--crds", "examples/operator/crd.yaml", "--sample", "examples/operator/sample.yaml", "--out", out}, arguments...)...)
	return output, []string{"--matrix", out, "--subject", filepath.Join(out, "subject.yaml")}
}

// operator builds examples/operator, and returns its command.
func (u user) operator(bug string) []string {
	program := filepath.Join(u.dir, "operator")
	u.run(0, "go", "build", "-o", program, "./examples/operator")
	return []string{program, "--bug=" + bug, "--metrics-bind-address=${address.metrics}"}
}

func TestADraftFindsABugWithNoContractWritten(t *testing.T) {
	u := newUser(t)
	// The operator starts only if it has the variable that was named, and nothing else of the user's.
	guard := u.write("guard.sh", "#!/bin/sh\n"+`[ "$NAMED" = "a b" ] && [ -z "$TMPDIR" ] && [ -d "$HOME" ] && [ -z "$(ls -A "$HOME")" ] && exec "$@"`)
	output, flags := u.draft(slices.Concat([]string{"--watch=300ms", "--env", "NAMED=a b", "--", guard}, u.operator("two-writes"))...)
	u.Expect(output).To(And(ContainSubstring("It makes 1 Deployment, 1 ConfigMap, 1 Secret"), ContainSubstring("with 11 clauses")))

	// A difference gets this long to go away before it counts.
	subject, err := os.ReadFile(flags[3])
	u.Expect(string(subject), err).To(ContainSubstring("settle: 10s"))
	u.write("contract/subject.yaml", strings.Replace(string(subject), "settle: 10s", "settle: 5s", 1))
	u.Expect(u.verify(1, append(flags, "--cell", "database/create+crash-1-operator", "--cell", "database/create+crash-2-operator")...)).To(
		ContainSubstring("same-end ignores data.password of Secret"))
	u.hasVerdicts(map[string]string{
		"database/create+crash-1-operator": "passed$",
		"database/create+crash-2-operator": `failed END-1: Database default/orders: status.secret is absent, and "orders" after a calm run$`,
	})

	u.Expect(u.run(0, binary, append([]string{"mutate", "--derive", "--cell", "database/create", "--max", "1"}, flags...)...)).To(
		MatchRegexp(`(?s)caught +drop each .*1 of 1 derived mutants caught`))
}

func TestADraftOfACorrectOperatorPassesUnderLoad(t *testing.T) {
	u := soaker(t)
	_, flags := u.draft(append([]string{"--"}, u.operator("")...)...)
	for range min(*soakRuns, 10) {
		underLoad(t.Context(), runtime.NumCPU(), func() { u.verify(0, append(flags, "--faults", "--parallel", "3")...) })
		report := u.report()
		t.Logf("%v in %.0f s", report.Totals, report.Run.DurationSeconds)
		u.Expect(report.Contracts[0].Clauses).To(And(HaveLen(11), HaveEach(HaveField("Verdict", reports.Kept))))
	}
}

func TestADraftOfASlowOperatorPasses(t *testing.T) {
	u := soaker(t)
	u.needsPython()
	output, flags := u.draft("--", "test/e2e/testdata/poller.py")
	// It sets observedGeneration only once every stock fake has done its job.
	u.Expect(output).To(And(ContainSubstring("with 11 clauses"), Not(ContainSubstring("Left out"))))
	u.verify(0, append(flags, "--faults", "--parallel", "3")...)
}

func TestADraftOfEachBugCatchesIt(t *testing.T) {
	for bug, want := range map[string]struct{ clause, seen string }{
		"two-writes":   {"END-1", "status.secret is absent"},
		"stale-cache":  {"SUCCESSOR-1", "operator deleted Deployment default/orders"},
		"no-finalizer": {"DELETE-2", "ConfigMap kube-public/default.orders"},
		"duplicate":    {"END-1", `there are 2 of Deployment default/orders-\*`},
		"rotation":     {"RESTART-1", "operator updated Secret default/orders"},
		"hot-loop":     {"REST-1", "operator kept writing"},
	} {
		t.Run(bug, func(t *testing.T) {
			u := soaker(t)
			_, flags := u.draft(append([]string{"--"}, u.operator(bug)...)...)
			u.verify(1, append(flags, "--faults", "--parallel", "3")...)
			found := HaveField("Failures", ContainElement(And(HaveField("Clause", want.clause), HaveField("Seen", MatchRegexp(want.seen)))))
			var cells []reports.Result
			u.Expect(u.report().Results).To(ContainElement(found, &cells))
			u.verify(1, append(flags, "--cell", cells[0].ID)...)
			u.Expect(u.report().Results).To(ConsistOf(found))
		})
	}
}
