package e2e_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestBothDoorsWriteTheSameReport(t *testing.T) {
	u := newUser(t)
	const filter = "spike && (schema || eligibility)"
	timeless := func() *reports.Report {
		report := u.report()
		// The two doors are two programs, and the bundled subjects run whichever one it is.
		report.Run.StartedAt, report.Run.DurationSeconds, report.Run.HarnessVersion, report.Subject.Binaries = time.Time{}, 0, "", nil
		// How quickly a process stops depends on the load.
		report.Subject.Remarks = nil
		for i := range report.Results {
			result := &report.Results[i]
			result.DurationSeconds, result.Timeline, result.WatchedSeconds, result.Silences, result.Judged = 0, nil, 0, nil, nil
		}
		// How many writes it takes depends on races.
		for _, contract := range report.Contracts {
			for i := range contract.Invariants {
				contract.Invariants[i].Writes = 0
			}
		}
		return report
	}
	u.Expect(u.verify(0, "--label-filter", filter)).To(ContainSubstring("This run is partial"))
	fromCLI := timeless()
	u.Expect(fromCLI.Totals).To(And(HaveKeyWithValue(reports.Passed, 8), HaveKeyWithValue(reports.KnownGap, 3)))
	u.run(0, "make", "verify-contract", "LABEL="+filter, "OUT="+u.out)
	u.Expect(timeless()).To(Equal(fromCLI))
}

func TestGinkgoInParallelYieldsOneReport(t *testing.T) {
	u := newUser(t)
	// The CLI would compile into the source tree.
	suite := filepath.Join(u.dir, "suites.test")
	u.run(0, "go", "test", "-c", "-o", suite, "./suites")
	u.run(0, "env", "FLEETPROOF_OUT="+u.out, "go", "tool", "ginkgo", "--procs=2", "--label-filter=spike", suite, "--", "-test.run=TestContracts")
	u.Expect(u.report().Totals).To(And(HaveKeyWithValue(reports.Passed, 17), HaveKeyWithValue(reports.KnownGap, 3), HaveKeyWithValue(reports.NotRun, 0)))
}

func TestLiteralShowsItsGaps(t *testing.T) {
	u := newUser(t)
	output := u.verify(0, "--subject", "literal", "--label-filter", "known-gap")
	for _, gap := range []string{"join-window", "orphaned-claim", "name-collision", "stale-heartbeat"} {
		u.Expect(output).To(ContainSubstring("KNOWN GAP " + gap))
	}
	u.Expect(u.outcomes()).To(HaveEach(reports.KnownGap))
}

func TestOurSchemaAnswersAsKubeFleetsDoes(t *testing.T) {
	u := newUser(t)
	upstream := os.Getenv("KUBEFLEET_CRDS")
	if upstream == "" {
		t.Skip("set KUBEFLEET_CRDS to a folder with KubeFleet's CRDs at e556aa9f")
	}
	u.verify(0, "--label-filter", "schema")
	ours, digest := u.outcomes(), u.report().Contracts[0].CRDDigest
	// KubeFleet's whole folder also has kinds that we lack.
	maps.DeleteFunc(ours, func(_ string, outcome reports.Outcome) bool { return outcome == reports.Unsupported })
	arguments := []string{"--crds", upstream}
	for id := range ours {
		arguments = append(arguments, "--cell", id)
	}
	u.verify(0, arguments...)
	u.Expect(u.outcomes()).To(Equal(ours))
	u.Expect(u.report().Contracts[0].CRDDigest).NotTo(Equal(digest))
}

func TestScriptProvisionerConforms(t *testing.T) {
	u := newUser(t)
	u.needsPython()
	u.verify(0, "--subject", "examples/script-provisioner/subject.yaml")
	report := u.report()
	for _, result := range report.Results {
		// It does not declare the provisional contract, which leaves its verdict in the other as it is.
		u.Expect(result.Outcome).To(Equal(map[string]reports.Outcome{"claim": reports.Passed, "fulfilment": reports.Unsupported}[result.Contract]), result.ID)
	}
	u.Expect(report.Subject.Binaries).To(ConsistOf(And(HaveField("File", "provisioner.py"), HaveField("Digest", HavePrefix("sha256:")))))
	u.Expect(report.Contracts[0].Roles).To(ContainElements(
		reports.Role{Name: "provisioner", Real: true, Verdict: reports.Conformant}, reports.Role{Name: "issuer", Verdict: reports.Untested}))
}

func TestAFailureSaysWhereAndHowToRerun(t *testing.T) {
	u := newUser(t)
	output := u.verify(1, "--subject", u.subject("issuer", fake("issuer, --raw-match"), ""), "--cell", "claim/join-window/kind=PlacementPolicy")
	u.Expect(output).To(And(
		MatchRegexp(`ISSUER-4 broken at held-until-eligible \(matrix/contracts/claim/scenarios/issuer-eligibility.yaml:\d+\)`),
		ContainSubstring("expected: at every moment 1 ClusterClaim"), ContainSubstring("seen:     found 0"), MatchRegexp(`issuer +deleted ClusterClaim`)))
	result := u.report().Results[0]
	u.Expect(os.ReadFile(filepath.Join(u.out, result.Evidence, "objects.yaml"))).To(ContainSubstring("kind: MemberCluster"))
	u.Expect(filepath.Join(u.out, result.Evidence, "process-issuer.log")).To(BeARegularFile())
	u.run(1, "sh", "-c", binary+strings.TrimPrefix(result.Rerun, "fleetproof")+" --out "+u.out)
	u.Expect(u.outcomes()).To(Equal(map[string]reports.Outcome{result.ID: reports.Failed}))
}

func TestAClosedGapFailsTheRun(t *testing.T) {
	u := newUser(t)
	gap := "knownGaps:\n  - {id: old, cells: [claim/policy-deleted], fails: {no-orphan: found 1}, reason: r, link: l}\n"
	u.Expect(u.verify(1, "--subject", u.subject("issuer", fake("issuer"), gap), "--label-filter", "known-gap && spike")).
		To(MatchRegexp(`gap old no longer shows here: remove this cell from its entry at .*subject.yaml:9`))
	u.Expect(u.outcomes()).To(ConsistOf(reports.GapClosed))
}

const scenarioHead = "apiVersion: fleetproof/v1\nkind: Scenario\n"

func TestWhatIsNotTheSubjectsFault(t *testing.T) {
	u := newUser(t)
	scenarios := u.write("mine.yaml", scenarioHead+`
id: claim/lying-step
title: A step completes a claim with no cluster
clauses: [ISSUER-3]
steps:
  - given: {fixture: claimed}
  - given: {fixture: answer, with: {cluster: nowhere}}
---
`+scenarioHead+`
id: claim/misspelt-field
title: A rejection for a misspelt field proves nothing
clauses: [SCHEMA-1]
steps:
  - {create: {fixture: claim, object: {spec: {placementPolicyReff: {}}}}, expect: Rejected}
---
`+scenarioHead+`
id: claim/broken-condition
title: A condition that cannot be evaluated is not false
clauses: [SCHEMA-1]
steps:
  - create: {fixture: claim}
  - never: {kind: ClusterClaim, where: object.status.provisionedClusterName == "a"}
---
`+scenarioHead+`
id: claim/idle-fault
title: A fault that meets nothing proves nothing
clauses: [ISSUER-3]
steps:
  - fault: {role: issuer, do: Crash, kind: MemberCluster}
  - given: {fixture: claimed}
---
`+scenarioHead+`
id: claim/steers-the-subject
title: A real role cannot be steered
clauses: [PROVISIONER-3]
fakes: {provisioner: {mode: Fail}}
steps:
  - never: {kind: MemberCluster}
`)
	u.Expect(u.verify(2, "--subject", "hardened", "--scenario", scenarios)).To(ContainSubstring("scenario, not the subject, broke PROVISIONER-4"))
	u.Expect(u.outcomes()).To(Equal(map[string]reports.Outcome{
		"claim/lying-step": reports.Error, "claim/misspelt-field": reports.Error, "claim/broken-condition": reports.Error,
		"claim/idle-fault": reports.Error, "claim/steers-the-subject": reports.Unsupported,
	}))
}

func TestAStateThatOnlyPassesIsNoEndState(t *testing.T) {
	u := newUser(t)
	scenario := u.write("mine.yaml", scenarioHead+`
id: claim/passing-state
title: The claim goes, but only to be issued again
clauses: [ISSUER-9]
steps:
  - given: {fixture: claimed}
  - delete: {of: claim}
  - eventually: {kind: ClusterClaim, count: 0}
`)
	u.Expect(u.verify(1, "--subject", "hardened", "--scenario", scenario)).To(ContainSubstring("it was so for a moment, and then found 1"))
}

func TestACountIsExactUnlessItSaysOrMore(t *testing.T) {
	u := newUser(t)
	scenarios := u.write("mine.yaml", scenarioHead+`
id: claim/two-policies
title: Two policies are counted
clauses: [ISSUER-3]
axes: {count: [1, 2, 3], more: [allowed, refused]}
steps:
  - create: {fixture: policy, with: {name: first}}
  - create: {fixture: policy, with: {name: second}}
  - eventually: {kind: PlacementPolicy, count: $(count), orMore: $(more == 'allowed')}
`)
	u.Expect(u.verify(1, "--subject", "hardened", "--scenario", scenarios)).To(ContainSubstring("eventually at least 3 PlacementPolicy"))
	u.Expect(u.outcomes()).To(Equal(map[string]reports.Outcome{
		"claim/two-policies/count=1,more=allowed": reports.Passed, "claim/two-policies/count=1,more=refused": reports.Failed,
		"claim/two-policies/count=2,more=allowed": reports.Passed, "claim/two-policies/count=2,more=refused": reports.Passed,
		"claim/two-policies/count=3,more=allowed": reports.Failed, "claim/two-policies/count=3,more=refused": reports.Failed,
	}))
}

func TestASubjectsFinalizerIsNotStripped(t *testing.T) {
	u := newUser(t)
	subject := u.script(`"metadata": {"name": name,`, `"metadata": {"name": name, "finalizers": ["example.com/billing"],`, "budgets: {cleanup: 1s}")
	u.Expect(u.verify(2, "--subject", subject, "--cell", "claim/fulfil")).
		To(MatchRegexp(`(?s)objects are left behind after 1s.*MemberCluster script-\S+, finalizers \[example.com/billing\]`))
}

func TestOneProcessInTwoRolesCannotRunCellsThatNeedOneAbsent(t *testing.T) {
	u := newUser(t)
	u.Expect(u.run(0, binary, "list", "--subject", u.subject("issuer, provisioner", "[sh]", ""), "--cell", "claim/reissue")).
		To(ContainSubstring("unsupported: it needs there to be no provisioner"))
}
