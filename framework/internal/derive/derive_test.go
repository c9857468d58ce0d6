package derive

import (
	"encoding/json"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

const demo = `{apiVersion: fleetproof/v1, kind: Contract, name: demo, version: "1", title: Demo,
  kinds: [{apiVersion: v1, kind: Part, resource: parts}], roles: [{name: keeper}],
  clauses: [{id: KEEP, role: keeper, level: MUST, source: Design, text: x}]`

const (
	made  = `op Part p {metadata: {labels: {"it's/$(a).b": hunter22}}, spec: {size: 1, ports: [80]}, status: {phase: Pending}}`
	ready = `op Part p {status: {conditions: [{type: Ready, status: "True"}]}}`
)

func cellOf(t *testing.T, lines ...string) *record.Cell {
	return &record.Cell{Clusters: []record.Cluster{{Versions: historytest.Parse(t, lines...).Versions}}}
}

func bugsIn(t *testing.T, lines ...string) (Bugs, map[string]Bug) {
	contract, err := matrix.ParseContract(matrix.File{Text: []byte(demo + "}")})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	bugs, named := In(contract, []*matrix.Process{{Name: "op", Roles: []string{"keeper"}}}, cellOf(t, lines...)), map[string]Bug{}
	for bug := range bugs {
		named[bug.String()] = bug
	}
	return bugs, named
}

func TestEachWriteAndFieldOfTheSubjectGivesBugs(t *testing.T) {
	g := NewWithT(t)
	bugs, _ := bugsIn(t, made, ready, `scenario Part p {spec: {theirs: 1}}`, `op Part p gone`)
	ordered := bugs.Order(1)
	g.Expect(ordered).To(ConsistOf(named(
		"drop each create of Part", "drop each update of Part", "drop each delete of Part",
		"drop metadata.labels.it's/$(a).b of Part", "change metadata.labels.it's/$(a).b of Part", "drop spec.size of Part", "change spec.size of Part",
		"drop spec.ports of Part", "drop the condition Ready of Part", "change the condition Ready of Part")))
	g.Expect([]Bug{ordered[0], ordered[2], ordered[4]}).To(HaveEach(HaveField("Verb", Not(BeEmpty()))))
	g.Expect(bugs.Order(1)).To(Equal(ordered))
	g.Expect(bugs.Order(2)).NotTo(Equal(ordered))
}

func named(names ...string) (matchers []OmegaMatcher) {
	for _, name := range names {
		matchers = append(matchers, HaveField("String()", name))
	}
	return matchers
}

func TestABugsYAMLLoadsAndDoesWhatItSays(t *testing.T) {
	bugs, byName := bugsIn(t, made, ready)
	const conditions = `{status: {conditions: [{type: Ready, status: "True"}, {type: Other, status: "True"}]}}`
	for _, test := range []struct{ name, old, written, want string }{
		{"change spec.size of Part", "null", `{spec: {size: 1}}`, `{"spec": {"size": 2}}`},
		{"drop spec.size of Part", "null", `{spec: {size: 1}}`, `{"spec": {"size": null}}`},
		{"drop spec.size of Part", "null", `{}`, `null`},
		{"drop spec.size of Part", "null", `{spec: null}`, `null`},
		{"change the condition Ready of Part", "{}", `{status: {conditions: null}}`, `null`},
		{"change metadata.labels.it's/$(a).b of Part", "null", `{metadata: {labels: {"it's/$(a).b": hunter22}}}`, `{"metadata": {"labels": {"it's/$(a).b": "mutation"}}}`},
		{"drop the condition Ready of Part", "{}", conditions, `{"status": {"conditions": [{"type": "Other", "status": "True"}]}}`},
		{"change the condition Ready of Part", "{}", conditions, `{"status": {"conditions": [{"type": "Ready", "status": "False"}, {"type": "Other", "status": "True"}]}}`},
		{"change the condition Ready of Part", conditions, conditions, `null`},
	} {
		g, bug := NewWithT(t), byName[test.name]
		g.Expect(bug.YAML(bugs[bug])).NotTo(ContainSubstring("hunter22"))
		// As a user would paste it.
		contract, err := matrix.ParseContract(matrix.File{Text: []byte(demo + ", mutants: [{name: a, clause: KEEP, cell: demo/one, " + bug.YAML(bugs[bug]) + "}]}")})
		g.Expect(err).NotTo(HaveOccurred(), test.name)
		mutant, err := bug.Mutant("KEEP", bugs[bug])
		g.Expect(err).NotTo(HaveOccurred())
		var write matrix.Write
		g.Expect(yaml.Unmarshal([]byte(test.old), &write.OldObject)).To(Succeed())
		g.Expect(yaml.Unmarshal([]byte(test.written), &write.Object)).To(Succeed())
		for _, change := range []*matrix.Mutation{mutant.Change, contract.Mutants[0].Change} {
			_, patch, err := contract.Mutate(change, write)
			g.Expect(err).NotTo(HaveOccurred(), test.name)
			g.Expect(json.Marshal(patch)).To(MatchJSON(test.want), test.name)
		}
	}
}

func TestABugThatTheAPIServerUndoesIsVoid(t *testing.T) {
	g := NewWithT(t)
	bugs, byName := bugsIn(t, made)
	bug, without := byName["drop spec.size of Part"], cellOf(t, `op Part p {}`, `scenario Part p {spec: {size: 1}}`)
	g.Expect(bug.Void(bugs[bug], without)).To(BeEmpty())
	g.Expect(bug.Void(bugs[bug], cellOf(t, made))).To(Equal("the API server sets that field by itself"))
	without.Clusters[0].Requests = []record.Request{{Actor: "op", Kind: "Part", Status: http.StatusUnprocessableEntity}}
	g.Expect(bug.Void(bugs[bug], without)).To(Equal("the API server refuses such an object"))
}
