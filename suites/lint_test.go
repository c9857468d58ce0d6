package suites_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/suites"
)

const everyKey = "testdata/every-key"

func TestLintAcceptsEveryKey(t *testing.T) {
	NewWithT(t).Expect(suites.LintWithWarnings([]string{everyKey})).To(BeEmpty())
}

// mistake replaces some text of a file. Lint has to say so, and name that line.
type mistake struct{ right, wrong, says string }

func lintFinds(t *testing.T, file string, mistakes []mistake) {
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, os.DirFS(everyKey))).To(Succeed())
	text, err := os.ReadFile(filepath.Join(dir, file))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, m := range mistakes {
		t.Run(m.wrong, func(t *testing.T) {
			g := NewWithT(t)
			before, after, found := strings.Cut(string(text), m.right)
			g.Expect(found).To(BeTrue(), m.right)
			g.Expect(os.WriteFile(filepath.Join(dir, file), []byte(before+m.wrong+after), 0o600)).To(Succeed())
			g.Expect(suites.Lint([]string{dir})).To(MatchError(MatchRegexp(fmt.Sprintf("%s:%d: .*%s", file, strings.Count(before, "\n")+1, regexp.QuoteMeta(m.says)))))
		})
	}
}

func TestLintFindsAMistakeInAContract(t *testing.T) {
	lintFinds(t, "contract.yaml", []mistake{
		{"command: true", "command: maybe", "command must be"},
		{"command: true", "command: true, fake: {reactors: [{kind: Thing, delete: {}}]}", "role plugin cannot have a fake"},
		{"options: {", "option: {", `unknown key "option"`},
		{"set: {held:", "set: {hold:", `unknown option "hold"`},
		{"$(wanted)", "$(wonted)", "'wonted'"},
		{"!options.held", "!options.hold", `unknown option "hold"`},
		{"!options.held", "object.spec.sise > 0", `"sise"`},
		{"kind: Thing, when", "kind: Thong, when", `unknown kind "Thong"`},
		{"patch: {status: {ready:", "patch: {status: {redy:", `"redy"`},
		{"patch: {status:", "patch: {statos:", `unknown key "statos"`},
		{"{kind: ConfigMap, metadata", "{kind: ConfigMop, metadata", `unknown kind "ConfigMop"`},
		{"{name: $(object.metadata.name)}", "{generateName: a}", "not generateName"},
		{"size(objects.Thing) == 0", "size(objects.Thong) == 0", `unknown kind "Thong"`},
		{", delete: {}", "", "exactly one of create, patch and delete"},
		{"after: write", "after: writes", `unknown after "writes"`},
		{"after: write, ", "", `needs "kind", or "after"`},
		{"t.spec.size", "t.spec.sise", `"sise"`},
		{".sum()", ".total()", "'total'"},
		{"after: rest", "after: write", "'clusters'"},
		{"after: rest", "after: rest, lags: [Thing]", "no cache lags at rest"},
		{"clusters.hub.Thing", "clusters.hob.Thing", `not "hob"`},
		{"clusters.hub.Thing", "clusters.hub.Thong", `unknown kind "Thong"`},
		{"total > 0", "totel > 0", "'totel'"},
		{"total: sizes.sum()", "total: sises.sum()", "'sises'"},
		{"total: sizes.sum()", "total: total + 1", "'total'"},
		{"total: sizes.sum()", "object: sizes.sum()", "already has a variable object"},
		{"name: all-ready", "name: small", "two invariants are named small"},
		{"expected: readiness", "expected: readiness, after: rest", "takes no after"},
		{"rule: object.status.ready", "rule: object.status.redy", `"redy"`},
		{"rule: object.status.ready", "rule: oldObject.status.ready", "'oldObject'"},
		{"fakes: {helper: {}}", "fakes: {helper: {hold: true}}", `unknown option "hold"`},
		{"{kind: Thing, metadata: {name: first}}", "{kind: Thong, metadata: {name: first}}", `unknown kind "Thong"`},
		{"$(size)", "$(sise)", "sise"},
		{"kind: Thing, name: first", "kind: Thong, name: first", `unknown kind "Thong"`},
		{"do: Hold", "do: Halt", `unknown message "Halt"`},
		{"weight: 2", "weight: much", "weight must be"},
		{"idle, clause: KEEP", "idle, clause: KEPT", `unknown clause "KEPT"`},
		{"cell: things/all", "cell: things/al", `unknown cell "things/al"`},
		{", drop: {kind: Thing, verb: status}", "", "needs drop, change or hide"},
		{"verb: status", "verb: read", `unknown verb "read"`},
		{"name: grows", "name: idle", "two mutants of KEEP are named idle"},
		{"{spec: {size: 9}}", "{spec: {sise: 9}}", `"sise"`},
		{", merge: {spec: {size: 9}}", "", "change needs a mapping under merge"},
		{"hide: {kind: Thing", "hide: {kind: Thong", `unknown kind "Thong"`},
		{"'updated'", "'changed'", `unknown change "changed"`},
	})
}

func TestLintFindsAMistakeInAScenario(t *testing.T) {
	lintFinds(t, "scenarios/all.yaml", []mistake{
		{"{held: true}", "{hold: true}", `unknown option "hold"`},
		{"since: made", "since: mode", `unknown earlier step "mode"`},
		{"kind: ConfigMap, since", "kind: ConfigMop, since", `unknown kind "ConfigMop"`},
		{"noWrites: {kind: ConfigMap, since: made}", "{noWrites: {}, cluster: membr-1}", `not "membr-1"`},
		{"atMost: 1", "atMost: -1", "atMost"},
		{"atMost: 1", "atMost: 1, count: 2", "the upper end of a range"},
		{"atMost: 1", "atMost: 1, name: a", "could never fail"},
		{"role: plugin, args", "role: keeper, args", `that is a command "keeper"`},
		{"args: [wait]", "args: wait", "args must be a list"},
		{"background: waiting", "background: waiting, exitCode: 1", "go in the step finish"},
		{"do: Hold", "do: Halt", `unknown message "Halt"`},
		{"{wanted: false}", "{wonted: false}", `unknown parameter "wonted"`},
		{"current: true", "current: soon", "current must be"},
		{"onlyAfter: {kind: ConfigMap", "onlyAfter: {kind: ConfigMop", `unknown kind "ConfigMop"`},
		{"onlyAfter: {kind: ConfigMap", "onlyAfter: {kind: Thing, match: {spec: {sise: 1}}", `"sise"`},
		{"kind: ConfigMap, count: 1}", "kind: ConfigMap}", "say how many objects match"},
		{"kind: ConfigMap, count: 1}", "kind: ConfigMap, count: 1, onlyAfter: {kind: Thing, count: 1}}", "onlyAfter goes in an eventually"},
		{"eventually: {of: thing", "holds: {of: thing", "onlyAfter goes in an eventually"},
		{"of: waiting", "of: wating", `in the background "wating"`},
		{"{clause: SHOW, finish:", "{run: {role: plugin, background: waiting}}\n  - {finish:", "waiting is still in the background"},
		{"exitCode: 0", "exitCode: 256", "exitCode is a number"},
		{"output: ready", "output: '('", "output: error parsing regexp"},
		{"outputLacks: failed", "outputLacks: '('", "outputLacks: error parsing regexp"},
		{"field: {kind: Thing", "field: {kind: Thong", `unknown kind "Thong"`},
		{", path: spec.size", "", `"path"`},
		{"after: 1s", "after: 1", "after must be a duration"},
		{"exitCode: nonzero", "exitCode: failure", "exitCode is a number"},
		{"exitCode: nonzero", "background: again", "no step waits for the end of again"},
		{"about: thing", "about: thong", `unknown saved object "thong"`},
		{"about: thing", "about: thing, kind: Thing", "about stands in place of kind"},
		{"metric: kept_total", `metric: 'kept_total{code="200"}'`, "is not the name of a metric"},
		{"metric: kept_total", "metric: kept_total, kind: Thing", "metric stands in place of kind"},
		{"{labels:", "{lables:", `unknown field of a sample "lables"`},
		{`code: "200"`, "code: 200", "put 200 in quotes"},
		{"value: 1", "value: '>0'", "the value of a sample is a number"},
		{"value: 1}", "value: 1}, where: object.valeu > 0", `unknown field of a sample "valeu"`},
	})
}

func TestLintKnowsTheContractsThatASubjectHasToList(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	write := func(name, text string) string {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
		return filepath.Join(dir, name)
	}
	const subject = "{apiVersion: fleetproof/v1, kind: Subject, name: a, version: a, %s processes: [{roles: [placement-controller], command: [sh]}]}"
	scenario := write("scenario.yaml", "{apiVersion: fleetproof/v1, kind: Scenario, id: placement/mine, title: Mine, clauses: [PLACEMENT-3], steps: [{never: {kind: Work}}]}")
	listing, forgetful := write("listing.yaml", fmt.Sprintf(subject, "contracts: [placement],")), write("forgetful.yaml", fmt.Sprintf(subject, ""))
	saysSo := MatchError(ContainSubstring("forgetful.yaml:1: role placement-controller belongs to contract placement, which has to be listed under contracts"))

	g.Expect(suites.Lint([]string{scenario})).To(Succeed())
	taken := write("taken.yaml", "{apiVersion: fleetproof/v1, kind: Scenario, id: rollout/deleted-run, title: Mine, clauses: [ROLLOUT-21], steps: [{never: {kind: Work}}]}")
	g.Expect(suites.Lint([]string{taken})).To(MatchError(ContainSubstring("already")))
	g.Expect(suites.Lint([]string{scenario, listing, forgetful})).To(saysSo)
	g.Expect(suites.Request{Subject: forgetful}.Plan()).Error().To(saysSo)
}
