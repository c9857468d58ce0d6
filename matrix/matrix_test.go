package matrix_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
)

func claimContract(t testing.TB) *matrix.Contract {
	t.Helper()
	contract, err := matrix.Bundled("claim")
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

// scenarioHead takes lines 1 to 5.
const scenarioHead = "apiVersion: fleetproof/v1\nkind: Scenario\nid: claim/mine\ntitle: Mine\nclauses: [ISSUER-3]\n"

func load(contract matrix.Contract, text string) ([]*matrix.Cell, []*matrix.Script, error) {
	contract.Scenarios = nil
	scenarios, err := matrix.AddScenarios(matrix.File{Name: "mine.yaml", Text: []byte(text)}, &contract)
	if err != nil {
		return nil, nil, err
	}
	var scripts []*matrix.Script
	for _, cell := range scenarios[0].Cells {
		script, err := cell.Script(contract.Settings)
		if err != nil {
			return nil, nil, err
		}
		scripts = append(scripts, script)
	}
	return scenarios[0].Cells, scripts, nil
}

func TestAxesFixturesAndExpressions(t *testing.T) {
	g := NewWithT(t)
	cells, scripts, err := load(*claimContract(t), scenarioHead+`
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
  size: {few: 2, all: All}
cellLabels: {size=all: [extra]}
steps:
  - create:
      fixture: policy
      with: {kind: $(kind), count: $(size), name: app-$(settings.claimsPerFleet)}
      object: {metadata: {namespace: null, annotations: {note: $$(not an expression)}}}
      as: policy
  - eventually: {kind: ClusterClaim, name: $(saved.policy.name)-$(size), count: 1}
`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cells).To(HaveExactElements(
		And(HaveField("ID", "claim/mine/kind=PlacementPolicy,size=few"), HaveField("Labels", BeEmpty())),
		And(HaveField("ID", "claim/mine/kind=PlacementPolicy,size=all"), HaveField("Labels", ConsistOf("extra"))),
		HaveField("ID", "claim/mine/kind=ClusterPlacementPolicy,size=few"),
		HaveField("ID", "claim/mine/kind=ClusterPlacementPolicy,size=all")))
	for selector, want := range map[string]bool{"claim/mine": true, "claim/mine/size=few": true, "claim/mine/size=all": false, "claim/min": false, "claim/mine/": false} {
		g.Expect(cells[0].Matches(selector)).To(Equal(want), selector)
	}

	script := scripts[0]
	create, err := script.Bind(script.Steps[0], nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Marshal(create.Create.Object)).To(MatchJSON(`{
		"kind": "PlacementPolicy",
		"metadata": {"name": "app-1", "annotations": {"note": "$(not an expression)"}},
		"spec": {
			"resourceSelectors": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "settings"}],
			"clusterSelectors": [{"count": 2, "terms": [{"matchLabels": {"region": "eastus"}}]}]}}`))
	wait, err := script.Bind(script.Steps[1], matrix.Object{"policy": matrix.Object{"name": "$(1+1)"}})
	g.Expect(wait, err).To(And(HaveField("Eventually.Target.Name", "$(1+1)-2"), HaveField("Name", "step-2"), HaveField("Position.Line", 17)))
}

func TestCopiesAreNumberedFromOne(t *testing.T) {
	g := NewWithT(t)
	_, scripts, err := load(*claimContract(t), scenarioHead+"let: {many: 2}\nsteps:\n  - {given: {fixture: member, with: {name: c$(copy)}}, copies: $(many)}")
	g.Expect(err).NotTo(HaveOccurred())
	creates := HaveField("Create.Object", HaveKey("metadata"))
	g.Expect(scripts[0].Steps).To(HaveExactElements(creates, HaveField("Eventually.Target.Name", "c1"), creates, HaveField("Eventually.Target.Name", "c2")))
}

func TestBadScenarios(t *testing.T) {
	const check = "\n  - never: {kind: ClusterClaim}"
	step := func(text string) string { return scenarioHead + "steps:\n  - " + text + check }
	bomb := "axes:\n  a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("  a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	contract := claimContract(t)
	for _, test := range [][2]string{
		{"", "mine.yaml:1: the file is empty"},
		{"kind: Scenario", `mine.yaml:1: the document needs "apiVersion: fleetproof/v1"`},
		{scenarioHead + "steps: [", "mine.yaml:6: not valid YAML"},
		{step("never: {where: a.?b}"), "mine.yaml:7: not valid YAML"},
		{step("never: @"), "mine.yaml:7: not valid YAML"},
		{scenarioHead + "sweepFrom: step-3\nsteps:" + check, `mine.yaml:6: unknown step "step-3"`},
		{step("noWrites: {verb: patch}"), `mine.yaml:7: unknown verb "patch"`},
		{scenarioHead + "title: Again", `mine.yaml:6: key "title" is already set on line 4`},
		{scenarioHead + "stepz: []", `mine.yaml:6: unknown key "stepz"; did you mean "steps"?`},
		{scenarioHead + "labels: [a&b]\nsteps:" + check, `mine.yaml:6: label "a&b" must be`},
		{scenarioHead + "needs: {settings: {claimsPerFleet: many}}\nsteps:" + check, `mine.yaml:6: setting claimsPerFleet cannot be "many"; it takes a value like 1`},
		{scenarioHead + "axes: {a: [x, x]}\nsteps:" + check, `mine.yaml:6: axis value "x" is given twice`},
		{scenarioHead + "axes: {a: &ten [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], b: *ten, c: *ten, d: *ten}\nsteps:" + check, "mine.yaml:6: the axes make more than 5000 cells"},
		{scenarioHead + bomb, "once its aliases are expanded"},
		{scenarioHead + "axes: &loop {a: *loop}", "nested more than 100 deep"},
		{scenarioHead + "steps:\n  - create: {fixture: policy}", "mine.yaml:7: no step checks anything"},
		{strings.Replace(step("settle: {}"), "ISSUER-3", "ISSUER-333", 1), `mine.yaml:5: unknown clause "ISSUER-333"`},
		{step("eventuall: {}"), `mine.yaml:7: unknown key "eventuall"; did you mean "eventually"?`},
		{step("{settle: {}, converge: {}}"), "mine.yaml:7: a step has exactly one verb"},
		{step("eventually: {kind: ClusterClaim}"), "mine.yaml:7: say how many objects match"},
		{step("eventually: {kind: ClusterClaim, count: 0, orMore: true}"), "mine.yaml:7: orMore needs a count above 0"},
		{step("never: {kind: ClusterClaim, orMore: true}"), "mine.yaml:7: orMore needs a count above 0"},
		{step("eventually: {kind: ClusterClaim, count: 1, orMore: true, as: claim}"), "mine.yaml:7: as needs count: 1, without orMore"},
		{step("never: {kind: ClusterClam}"), `mine.yaml:7: unknown kind "ClusterClam"; did you mean "ClusterClaim"?`},
		{step("never: {of: ghost}"), `mine.yaml:7: unknown saved object "ghost"`},
		{step("never: {kind: ClusterClaim, where: objet.x}"), "mine.yaml:7: where: undeclared reference to 'objet'"},
		{step("never: {kind: ClusterClaim, match: {status: True}}"), `mine.yaml:7: True is ambiguous: write "True" if it is text`},
		{step("never: {kind: ClusterClaim, match: {version: 1.30}}"), `mine.yaml:7: 1.30 is ambiguous`},
		{step("create: {fixture: polcy}"), `mine.yaml:7: unknown fixture "polcy"; did you mean "policy"?`},
		{step("create: {fixture: policy, with: {regoin: x}}"), `mine.yaml:7: unknown parameter "regoin"`},
		{step("create: {fixture: policy, with: {name: $(nope)}}"), "mine.yaml:7: $(nope): no such attribute"},
		{step("tell: {role: provisioner, do: Release}"), `mine.yaml:7: unknown role under fakes "provisioner"`},
		{step("fault: {role: issuer, do: HoldWatch}"), `mine.yaml:7: unknown kind ""`},
		{step("never: {kind: ClusterClaim, name: $(saved.ghost.metadata.name)}"), `mine.yaml:7: unknown saved object "ghost"`},
		{step("{create: {fixture: policy}, copies: 0}"), "mine.yaml:7: copies is from 1 to 10000, not 0"},
		{step("{create: {fixture: policy}, copies: many}"), "mine.yaml:7: "},
		{step("{settle: {}, copies: 2}"), "mine.yaml:7: copies goes with create"},
		{step("{given: {fixture: member}, copies: 6000}"), "the cell has more than 10000 steps"},
		{step("create: {fixture: policy, with: {name: $(copy)}}"), "mine.yaml:7: $(copy): no such attribute"},
		{"#" + strings.Repeat("x", 4<<20), "4 MiB"},
		{step("lift: lag"), `mine.yaml:7: unknown fault "lag"`},
	} {
		_, _, err := load(*contract, test[0])
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(test[1])), test[0])
	}
}

func TestAContractHasALimitOnCells(t *testing.T) {
	g, text := NewWithT(t), ""
	for i := range 100 {
		text += strings.Replace(scenarioHead, "mine", fmt.Sprint("s", i), 1) +
			"axes: {a: &ten [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], b: *ten, c: *ten, d: [1, 2, 3, 4]}\nsteps: [{never: {kind: ClusterClaim}}]\n---\n"
	}
	_, _, err := load(*claimContract(t), text)
	g.Expect(err).To(MatchError("mine.yaml:99: the scenarios of one contract make more than 50000 cells"))
}

// subjectHead takes lines 1 to 7.
const subjectHead = "apiVersion: fleetproof/v1\nkind: Subject\nname: acme\nversion: 1.30\nprocesses:\n  - roles: [provisioner]\n    command: [./run, --verbose, True]\n"

func TestSubjectAsPeopleSaveIt(t *testing.T) {
	contract := claimContract(t)
	for name, text := range map[string]string{
		"clean":            subjectHead,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(subjectHead, "\n", "\r\n"),
		"document markers": "# mine\n---\n" + subjectHead + "---\n# nothing\n",
		"merge key":        strings.Replace(subjectHead, "- roles: [provisioner]", "- <<: {roles: [provisioner], command: [other]}", 1),
	} {
		subject, err := matrix.ParseSubject(matrix.File{Name: "s.yaml", Text: []byte(text)}, contract)
		NewWithT(t).Expect(subject, err).To(And(HaveField("Version", "1.30"), HaveField("Budgets.Patience", 5*time.Second),
			HaveField("Processes", ConsistOf(And(HaveField("Name", "provisioner"), HaveField("Command", []string{"./run", "--verbose", "True"}))))), name)
	}
}

func TestBadSubjects(t *testing.T) {
	gap := func(cell, pattern string) string {
		return subjectHead + "knownGaps:\n  - id: g\n    cells: [" + cell + "]\n    fails: {step-1: '" + pattern + "'}\n    reason: r\n    link: l\n"
	}
	contract := claimContract(t)
	for _, test := range [][2]string{
		{strings.Replace(subjectHead, "version: 1.30\n", "", 1), `s.yaml:1: the document needs "version"`},
		{strings.Replace(subjectHead, "[provisioner]", "[provisoner]", 1), `s.yaml:6: unknown role "provisoner"; did you mean "provisioner"?`},
		{strings.Replace(subjectHead, "[./run, --verbose, True]", "./run --verbose", 1), "s.yaml:7: command must be a list"},
		{strings.Replace(subjectHead, "./run", "${BINARY}", 1), `put "${NAME}" and "$(expression)" in quotes`},
		{subjectHead + "  - {roles: [provisioner], command: [x]}", "s.yaml:8: role provisioner is played twice"},
		{"```yaml\n" + subjectHead + "```", "s.yaml:1: not valid YAML: found character that cannot start any token (remove the Markdown fence)"},
		{strings.Replace(subjectHead, "    command", "\tcommand", 1), "(indent with spaces, not tabs)"},
		{strings.Replace(subjectHead, "apiVersion: ", "apiVersion:\u00a0", 1), "(there is a no-break space near here"},
		{strings.Replace(subjectHead, "kind: Subject", "kind: subject", 1), `s.yaml:2: kind must be Subject here, not "subject"`},
		{subjectHead + "    previous: {crds: old}", `s.yaml:8: previous needs`},
		{subjectHead + "parallel: -1", "s.yaml:8: parallel"},
		{subjectHead + "cellsAtOnce: -1", "s.yaml:8: cellsAtOnce"},
		{subjectHead + "cellsAtOnce: 65", "s.yaml:8: cellsAtOnce must be from 1 to 64, not 65"},
		{subjectHead + "reactsWithin: 5", `s.yaml:8: reactsWithin must be a duration such as 30s, not "5"`},
		{subjectHead + "settings: {claimsPerFleet: 0}", "s.yaml:8: setting claimsPerFleet cannot be 0"},
		{subjectHead + "settings: {heartbeatTimeout: soon}", `s.yaml:8: setting heartbeatTimeout cannot be "soon"`},
		{subjectHead + "---\n" + subjectHead, "s.yaml:9: a Subject file holds one document"},
		{gap("claim/fulfill", "x"), `s.yaml:10: unknown cell "claim/fulfill"; did you mean "claim/fulfil"?`},
		{gap("claim/fulfil", "("), "s.yaml:11: error parsing regexp"},
		{gap("claim/fulfil", ".*"), "s.yaml:11: the pattern for step-1 would match any failure"},
	} {
		_, err := matrix.ParseSubject(matrix.File{Name: "s.yaml", Text: []byte(test[0])}, contract)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(test[1])), test[0])
	}
}

// Whatever the input, a loader returns, and its error starts with the file and a line.
func FuzzLoaders(f *testing.F) {
	contract := claimContract(f)
	f.Add(subjectHead)
	f.Add(scenarioHead + "axes: {a: [1, 2]}\nfakes: {member-agent: {}}\nsteps:\n  - given: {fixture: member, with: {name: c$(a)}}\n  - fault: {role: issuer, do: Crash}")
	f.Add("apiVersion: fleetproof/v1\nkind: Topology\nhub: {context: a}\nmembers: [{name: b, url: 'https://b'}]")
	f.Add("apiVersion: fleetproof/v1\nkind: Contract\nname: c\nversion: '1'\ntitle: t\nkinds: [{apiVersion: v1, kind: K, resource: ks}]\nroles: [{name: r, reads: [K]}]\n" +
		"clauses: [{id: R-1, role: r, level: MUST, source: s, text: t}]\ninvariants: [{name: i, clause: R-1, kind: K, expected: e, rule: 'true'}]")
	f.Fuzz(func(t *testing.T, text string) {
		file := matrix.File{Name: "mine.yaml", Text: []byte(text)}
		_, subjectErr := matrix.ParseSubject(file, contract)
		_, topologyErr := matrix.ParseTopology(file)
		_, contractErr := matrix.ParseContract(file)
		_, _, scenarioErr := load(*contract, text)
		for _, err := range []error{subjectErr, topologyErr, contractErr, scenarioErr} {
			if err != nil {
				NewWithT(t).Expect(err.Error()).To(MatchRegexp(`^mine\.yaml:\d+: `))
			}
		}
	})
}
