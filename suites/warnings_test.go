package suites

import (
	"os"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

func TestLintWarnsOfWhatCanNeverFailOrPass(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	const scenario = `{apiVersion: fleetproof/v1, kind: Scenario, id: mine/one, title: One, clauses: [MINE-1],
		steps: [{create: {object: {kind: ConfigMap, metadata: {name: a}}}, expect: Rejected}]}`
	g.Expect(os.CopyFS(dir, fstest.MapFS{
		"contract.yaml": {Data: []byte(`{apiVersion: fleetproof/v1, kind: Contract, name: mine, version: "1", title: Mine,
			kinds: [{apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true}], roles: [{name: keeper, staysUp: MINE-3}],
			clauses: [{id: MINE-1, role: keeper, level: MUST, source: Design, text: It refuses.},
				{id: MINE-2, role: keeper, level: MUST, source: Design, text: It is kind.},
				{id: MINE-3, role: keeper, level: MUST, source: Design, text: It stays up.}]}`)},
		"scenarios/one.yaml": {Data: []byte(scenario)},
		"scenario/two.yaml":  {Data: []byte(scenario)},
	})).To(Succeed())
	g.Expect(LintWithWarnings([]string{dir})).To(ConsistOf(
		ContainSubstring("two.yaml"),
		ContainSubstring("one.yaml:2: a refusal for some other reason would pass too"),
		ContainSubstring("contract.yaml:4: nothing checks MINE-2"),
		ContainSubstring("contract.yaml:5: no scenario lists MINE-3"),
	))
}
