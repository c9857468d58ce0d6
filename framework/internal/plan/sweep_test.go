package plan

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestAHoldCanNameAKindWithItsGroup(t *testing.T) {
	c := &Case{Contract: &contract.Contract{Contract: &matrix.Contract{Kinds: []matrix.Kind{{Kind: "Cluster"}, {Kind: "Cluster.my-db.example.com"}}}}}
	for name, kind := range map[string]string{"hold-2-Cluster-my-role": "Cluster", "hold-2-Cluster.my-db.example.com-my-role": "Cluster.my-db.example.com"} {
		NewWithT(t).Expect(c.sweptFault().FindStringSubmatch(name)[3:6]).To(Equal([]string{"2", kind, "my-role"}))
	}
}

const sweptContract = `{apiVersion: fleetproof/v1, kind: Contract, name: demo, version: "1", title: Demo,
  kinds: [{apiVersion: v1, kind: Thing, resource: things}], roles: [{name: keeper, sameEnd: END}],
  clauses: [{id: END, role: keeper, level: MUST, source: Design, text: x}]}`

func TestTheSweepLeavesAloneTheStepsBeforeSweepFrom(t *testing.T) {
	for from, want := range map[string][]string{
		"made":  {"crash-1", "lose-1", "crash-2", "lose-2"},
		"gone":  {"crash-1", "lose-1"},
		"check": nil,
	} {
		g := NewWithT(t)
		definition, err := matrix.ParseContract(matrix.File{Text: []byte(sweptContract)})
		g.Expect(err).NotTo(HaveOccurred())
		scenarios, err := matrix.AddScenarios(matrix.File{Text: []byte(`{apiVersion: fleetproof/v1, kind: Scenario, id: demo/one, title: One, clauses: [END], sweepFrom: ` + from + `,
  steps: [{name: made, create: {object: {kind: Thing}}}, {name: gone, delete: {kind: Thing, name: a}}, {name: check, never: {kind: Thing}}]}`)}, definition)
		g.Expect(err).NotTo(HaveOccurred())
		p := newPlan(Options{Subject: subject.Subject{Subject: &matrix.Subject{Processes: []matrix.Process{{Name: "op", Roles: []string{"keeper"}}}}}})
		c, err := p.Case(&contract.Contract{Contract: definition}, scenarios[0].Cells[0])
		g.Expect(err).NotTo(HaveOccurred())

		// The subject writes once after each of the first two steps.
		cell := &record.Cell{Clusters: make([]record.Cluster, 1)}
		for i, step := range c.Script.Steps {
			cell.Steps = append(cell.Steps, record.Step{Step: step, Began: record.Mark{At: time.Unix(int64(i), 0)}})
			cell.Clusters[0].Requests = append(cell.Clusters[0].Requests, record.Request{Actor: "op", Kind: "Thing", Verb: record.VerbUpdate, Started: time.Unix(int64(i), 1)})
		}
		cell.Clusters[0].Requests = cell.Clusters[0].Requests[:2]
		swept := c.Sweep(cell)
		g.Expect(swept).To(HaveLen(len(want)), from)
		for i, derived := range swept {
			g.Expect(derived).To(And(HaveField("ID", "demo/one+"+want[i]+"-keeper"), HaveField("SameEnd", "END"), HaveField("Origin", BeIdenticalTo(c))))
			g.Expect(derived.Script.Steps[c.Script.SweepFrom:][:2]).To(HaveExactElements(HaveField("Name", "inject"), HaveField("Name", from)))
		}
	}
}
