package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestBadInputIsRefusedBeforeAnythingStarts(t *testing.T) {
	u := newUser(t)
	stale := filepath.Join(u.out, reports.JSONFile)
	refuses := func(cause string, arguments ...string) {
		t.Helper()
		u.Expect(reports.Reset(u.out)).To(Succeed())
		u.Expect(os.WriteFile(stale, nil, 0o600)).To(Succeed())
		u.Expect(u.verify(2, arguments...)).To(MatchRegexp(cause))
		u.Expect(stale).NotTo(BeAnExistingFile(), "an older report must not look current")
	}
	refuses(`unknown subject "hardenedd"; did you mean "hardened"`, "--subject", "hardenedd")
	refuses(`nowhere.yaml: no such file`, "--subject", "nowhere.yaml")
	refuses(`subject.yaml:8: unknown key "crd"`, "--subject", u.subject("issuer", "[sh]", "crd: x"))
	refuses(`subject.yaml:6: process issuer: .*missing: no such file`, "--subject", u.subject("issuer", "[./missing]", ""))
	refuses(`subject.yaml:6: process issuer: the environment variable NOT_SET is not set`, "--subject", u.subject("issuer", `["${NOT_SET}"]`, ""))
	refuses(`subject.yaml:8: crds: .* has no CRD for PlacementPolicy`, "--subject", u.subject("issuer", "[sh]", "crds: ."))
	refuses(`subject.yaml:9: unknown step or invariant "no-orfan"`, "--subject",
		u.subject("issuer", "[sh]", "knownGaps:\n  - {id: g, cells: [claim/policy-deleted], fails: {no-orfan: x}, reason: r, link: l}"))
	refuses(`did you mean "eligibility"`, "--label-filter", "spike || eligibilty")
	refuses(`matches no cell`, "--label-filter", "schema && eligibility")
	refuses(`claim/fulfil tests the provisioner, which subject mine does not play`, "--subject", u.subject("issuer", "[sh]", ""), "--cell", "claim/fulfil")
	refuses(`label filter "a &&"`, "--label-filter", "a &&")
	refuses(`unknown cell "claim/fulfill"; did you mean "claim/fulfil"`, "--cell", "claim/fulfill")
	refuses(`is not crash-N-ROLE`, "--cell", "claim/fulfil+crash-1-issuer")
	refuses(`unknown contract "clam"`, "--contract", "clam")
	refuses("contract placement applies only to a subject that lists it under contracts", "--contract", "placement")
	refuses(`unknown backend "minikube"`, "--backend", "minikube")
	refuses(`mine.yaml:6: match.status: unknown field "conditons"`, "--scenario",
		u.write("mine.yaml", scenarioHead+"id: claim/mine\ntitle: t\nclauses: [ISSUER-3]\nsteps: [{never: {kind: ClusterClaim, match: {status: {conditons: []}}}}]"))
}

func TestAnUnsetVariableDoesNotSelectTheBundledSubject(t *testing.T) {
	u := newUser(t)
	u.Expect(u.verify(2, "--subject", "")).To(ContainSubstring("--subject is empty"))
	u.Expect(u.run(2, "make", "verify-contract", "SUBJECT=", "OUT="+u.out)).To(ContainSubstring("SUBJECT is empty"))
	u.Expect(u.run(2, "env", "FLEETPROOF_SUBJECT=it's $(mine)", "make", "verify-contract", "OUT="+u.out)).To(ContainSubstring(`unknown subject "it's $(mine)"`))
}

func TestASubjectThatCannotStartPassesNothing(t *testing.T) {
	for name, test := range map[string]struct{ script, cause string }{
		"exits": {"echo no licence; exit 3", `(?s)ended while starting \(exit status 3\).*no licence`},
		"idles": {"echo dozing; sleep 600", `(?s)neither watches nor polls ClusterClaim after 1s.*dozing`},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.Expect(u.verify(2, "--subject", u.subject("provisioner", `[sh, -c, "`+test.script+`"]`, "budgets: {start: 1s}"))).To(MatchRegexp(test.cause))
			u.Expect(u.outcomes()).To(HaveEach(BeElementOf(reports.Error, reports.NotRun)))
		})
	}
}

func TestExamplesLint(t *testing.T) {
	u := newUser(t)
	u.Expect(u.run(0, "sh", "-c", binary+" lint examples/hcp examples/workloads examples/*/subject.yaml examples/kubefleet/*.yaml examples/topologies/*.yaml suites/subjects/*.yaml")).To(ContainSubstring("hub-agent.yaml: ok"))
	u.Expect(u.run(2, binary, "lint", u.subject("issuer", `[x, "${setting.claimsPerFleat}"]`, ""))).To(ContainSubstring(`did you mean "setting.claimsPerFleet"`))
	idleGap := "crds: bundled:hard\nknownGaps: [{id: g, cells: [claim/fulfil], fails: {step-1: x}, reason: r, link: l}]"
	u.Expect(u.run(2, binary, "lint", u.subject("issuer", "[x]", idleGap))).
		To(And(ContainSubstring(`:8: unknown set of CRDs "hard"`), ContainSubstring(":9: gap g names only cells of roles")))
}
