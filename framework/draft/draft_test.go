package draft

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

const (
	crds   = "../../examples/operator/crd.yaml"
	orders = "{apiVersion: example.com/v1, kind: Database, metadata: {name: orders}, spec: {replicas: 1}}"
)

type list = []string

func optionsFor(t *testing.T, samples ...string) Options {
	path := filepath.Join(t.TempDir(), "samples.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(strings.Join(samples, "\n---\n")), 0o600)).To(Succeed())
	return Options{Command: list{"true"}, CRDs: crds, Samples: list{path}, Out: t.TempDir()}
}

func drafted(t *testing.T, samples ...string) *draft {
	d, err := newDraft(optionsFor(t, samples...))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, resource := range slices.Concat(workloads, usual) {
		d.list(d.kindAt(resource))
	}
	return d
}

// watched returns a probe from the lines of package historytest, of which each takes 10 ms. A single word ends the step of that name.
func watched(t *testing.T, lines ...string) probe {
	isStep := func(line string) bool { return !strings.Contains(line, " ") }
	at := func(n int) time.Time { return historytest.Now.Add(time.Duration(n) * 10 * time.Millisecond) }
	versions := historytest.Parse(t, slices.DeleteFunc(slices.Clone(lines), isStep)...).Versions
	groups := map[string]string{"Database": "example.com", "Deployment": "apps"}
	for i, version := range versions {
		version.Object.SetGroupVersionKind(schema.GroupVersionKind{Group: groups[version.Kind], Version: "v1", Kind: version.Kind})
		version.Object.SetNamespace("default")
		if version.Previous != nil {
			version.Previous.SetGroupVersionKind(version.Object.GroupVersionKind())
		}
		versions[i].Sent, versions[i].At = at(i+1), at(i+1)
	}
	p := probe{Cell: &record.Cell{Began: at(0), Taken: at(len(versions)), Clusters: []record.Cluster{{Versions: versions, Watched: map[string][]string{role: {"Database", "Secret"}}}}}}
	began := record.Mark{At: at(0)}
	for i, line := range lines {
		if n := i - len(p.Steps); isStep(line) {
			ended := record.Mark{At: at(n), Revisions: []uint64{uint64(n)}} //nolint:gosec // It counts lines.
			p.Steps, began = append(p.Steps, record.Step{Step: matrix.Step{Name: line}, Began: began, Ended: &ended}), ended
		}
	}
	return p
}

// load requires the files to pass lint.
func load(t *testing.T, d *draft) (*matrix.Contract, *matrix.Subject) {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	files, err := d.render(dir, false)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(writeNew(dir, files)).To(BeARegularFile())
	definition, err := matrix.ReadContract(dir)
	g.Expect(err).NotTo(HaveOccurred(), "%s", files)
	contract := &framework.Contract{Contract: definition, CRDs: d.crds}
	for _, scenario := range definition.Scenarios {
		for _, cell := range scenario.Cells {
			g.Expect(framework.LintCell(contract, cell)).To(Succeed())
		}
	}
	g.Expect(framework.Warnings(contract)).To(BeEmpty())
	subject, err := matrix.ParseSubject(matrix.File{Text: files[subjectFile]}, definition)
	g.Expect(err).NotTo(HaveOccurred())
	return definition, subject
}

const (
	created  = `scenario Database orders {metadata: {generation: 1}}`
	secret   = `operator Secret orders {}`
	current  = `operator Database orders {status: {observedGeneration: 1}}`
	deleted  = `scenario Database orders gone`
	released = `collector Secret orders gone`
)

var allClauses = list{"UP-1", "REST-1", "MAKE-1", "END-1", "RESTART-1", "RESTORE-1", "GENERATION-1", "DELETE-1", "DELETE-2", "SUCCESSOR-1", "PAIR-1"}

func TestWhatTheCalmRunDoesNotKeepIsLeftOutAndSaid(t *testing.T) {
	life := func(built list, end ...string) list {
		return slices.Concat(list{created}, built, list{stepBuilt, stepRestart, deleted, stepDelete}, end)
	}
	good := life(list{secret, current}, released, stepEnd)
	failed := func(check string) reports.Result {
		return reports.Result{Outcome: reports.Failed, Failures: []reports.Failure{{Check: check, Expected: "one", Seen: "none\nkind: \x1b[31m"}}}
	}
	trial := func(scenario, value, check string) func(*draft) {
		return func(d *draft) { d.noteTrial(scenario, value, failed(check)) }
	}
	for name, test := range map[string]struct {
		lines   list
		error   string
		then    func(*draft)
		leftOut list
		note    string
	}{
		"nothing":         {lines: good, note: "It makes 1 Secret, and reacts within 100ms."},
		"a generation":    {lines: life(list{secret}, released, stepEnd), leftOut: list{"GENERATION-1"}, note: "observedGeneration was not set at generation 1"},
		"a leftover":      {lines: life(list{secret, current}, stepEnd), leftOut: list{"DELETE-2"}, note: "Secret default/orders stayed"},
		"one leftover":    {lines: life(list{secret, current, `operator ConfigMap c {}`}, released, stepEnd), note: "DELETE-2 for ConfigMap"},
		"a deletion":      {lines: life(list{secret, current}), leftOut: list{"DELETE-1", "DELETE-2", "SUCCESSOR-1"}, note: "a deletion did not finish"},
		"no child":        {lines: life(list{current}, stepEnd), leftOut: list{"RESTORE-1", "DELETE-2"}, note: "It makes no object"},
		"a twin":          {lines: good, then: trial(partPair, "", "undisturbed"), leftOut: list{"PAIR-1"}, note: "in a trial, expected: one; seen: none kind:"},
		"a successor":     {lines: good, then: trial(partSuccessor, noLag, "built"), leftOut: list{"SUCCESSOR-1"}, note: "Left out: SUCCESSOR-1, because"},
		"a cache":         {lines: good, then: trial(partSuccessor, "Secret", "released"), note: "SUCCESSOR-1 for a lagging cache of Secret"},
		"a lost child":    {lines: life(list{secret, current, `operator ConfigMap c {}`}, stepEnd), then: trial(partRestore, "Secret.orders", "restored"), leftOut: list{"DELETE-2"}, note: "RESTORE-1 for Secret orders"},
		"never for a bug": {lines: good, then: func(d *draft) { trial(partPair, "", "stays-up")(d); trial(partSuccessor, "Secret", "spared")(d) }, note: `within 100ms\.$`},
		"all after a loop": {lines: list{created, secret, current, stepBuilt}, error: "busy", note: "The calm run went wrong",
			leftOut: list{"RESTART-1", "RESTORE-1", "DELETE-1", "DELETE-2", "SUCCESSOR-1", "PAIR-1"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, d, p := NewWithT(t), drafted(t, orders), watched(t, test.lines...)
			p.Error = test.error
			g.Expect(d.learn([]probe{p, p})).To(Succeed())
			if test.then != nil {
				test.then(d)
			}
			contract, _ := load(t, d)
			var ids list
			for _, clause := range contract.Clauses {
				ids = append(ids, clause.ID)
			}
			g.Expect(append(ids, test.leftOut...)).To(ConsistOf(allClauses))
			g.Expect(strings.Join(d.notes(), "\n")).To(MatchRegexp(test.note))
		})
	}
}

func TestAnOperatorThatDoesNothingGetsNoDraft(t *testing.T) {
	p := watched(t, created, stepBuilt, deleted, stepEnd)
	NewWithT(t).Expect(drafted(t, orders).learn([]probe{p, p})).To(MatchError(ContainSubstring("there is nothing to draft; if it is slow, raise --watch")))
}

func TestOnlyWhatEveryProbeShowsIsDrafted(t *testing.T) {
	g, d := NewWithT(t), drafted(t, orders)
	g.Expect(d.learn([]probe{
		watched(t, created, `operator Secret s-1 {}`, `operator ConfigMap c-1 {}`, `operator ConfigMap c-2 {}`, `operator Service once {}`, stepBuilt),
		watched(t, created, `operator Secret s-2 {}`, `operator ConfigMap c-1 {}`, stepBuilt),
	})).To(Succeed())
	g.Expect(d.notes()[0]).To(HavePrefix("It makes 1 ConfigMap, 1 Secret, and"))
	g.Expect(d.Children).To(ConsistOf(HaveField("Key", "ConfigMap.c-1"), And(HaveField("Key", "Secret"), HaveField("Name", ""))))
}

func TestASlowOperatorIsWatchedAgainForLonger(t *testing.T) {
	g, d, p := NewWithT(t), drafted(t, orders), watched(t, created, secret, stepBuilt)
	d.ReactsWithin, p.hub().Versions[1].Sent = leastRest, p.hub().Versions[0].At.Add(time.Second)
	g.Expect(d.adapt(p, nil)).To(BeTrue())
	g.Expect(d.ReactsWithin).To(Equal(1600 * time.Millisecond))
	g.Expect(d.adapt(p, nil)).To(BeFalse())
}

func TestATimeIsAHeartbeatUnlessItIsWrittenInALoop(t *testing.T) {
	for writes, want := range map[int]list{3: {"seenAt"}, 50: nil} {
		lines := list{created}
		for n := range writes {
			lines = append(lines, fmt.Sprintf(`operator Database orders {status: {seenAt: "2026-01-01T00:00:%02dZ"}}`, n))
		}
		d := drafted(t, orders)
		d.adapt(watched(t, append(lines, stepBuilt)...), nil)
		NewWithT(t).Expect(d.Owners[0].Kind.Heartbeats).To(Equal(want))
	}
}

func TestEveryStockFakeLoads(t *testing.T) {
	d := drafted(t, orders)
	d.Built = []count{{Kind: d.Kinds[1], Count: 1}}
	contract, _ := load(t, d)
	for _, resource := range workloads {
		NewWithT(t).Expect(contract.Role("workloads").Fake.Reactors).To(ContainElement(HaveField("Kind", d.kindAt(resource).Kind)))
	}
}

func TestAUsersTextStaysText(t *testing.T) {
	const awkward = "$(1+1) <<.Name>> #x: {a\n\n  yes\n"
	g := NewWithT(t)
	input := fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: "123", namespace: "no"}, data: {a: %q, b: "on"}}`, awkward)
	d := drafted(t, input, orders, strings.Replace(input, `b: "on"`, `c: "$(x)"`, 1))
	d.command, d.Env = list{"run: it", awkward, "007"}, map[string]string{"ON": awkward}
	p := watched(t, created, current, `operator ConfigMap c {}`, stepBuilt, stepEdit, stepEdited, stepRestart, deleted, `operator ConfigMap c gone`, stepDelete, stepEnd)
	g.Expect(d.learn([]probe{p})).To(Succeed())
	contract, subject := load(t, d)
	g.Expect(subject.Processes).To(ConsistOf(And(HaveField("Command", d.command), HaveField("Env", d.Env), HaveField("CleanEnv", true))))
	script, err := contract.Scenarios[1].Cells[0].Script(nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(script.Bind(script.Steps[0], nil)).To(HaveField("Create.Object", HaveKeyWithValue("data", matrix.Object{"a": awkward, "b": "on"})))
	g.Expect(script.Bind(script.Steps[script.SweepFrom], nil)).To(And(
		HaveField("Patch.Target", matrix.Target{Kind: "ConfigMap", Namespace: "no", Name: "123"}),
		HaveField("Patch.Merge", matrix.Object{"data": matrix.Object{"b": nil, "c": "$(x)"}})))
}

func TestPathsStartFromTheDraftsFolder(t *testing.T) {
	i := invocation{command: list{"./templates/fakes.yaml", "templates", "draft.go", "--config=./draft.go", "--other=./absent", "/"}}
	NewWithT(t).Expect(i.Command("out")).To(Equal(list{"../templates/fakes.yaml", "templates", "../draft.go", "--config=../draft.go", "--other=./absent", "/"}))
}

func TestBadInputIsRefusedBeforeAnythingRuns(t *testing.T) {
	with := func(change func(*Options)) Options {
		options := optionsFor(t, orders)
		change(&options)
		return options
	}
	for want, options := range map[string]Options{
		"samples.yaml:2: Table of example.com/v1 is not built in, and --crds does not serve it": optionsFor(t, orders, strings.Replace(orders, "Database", "Table", 1)),
		"samples.yaml:1: a sample needs metadata.name":                                          optionsFor(t, strings.Replace(orders, "name", "generateName", 1)),
		"samples.yaml:2: Database orders is given again with no change":                         optionsFor(t, orders, orders),
		"samples.yaml:1: not valid YAML":                                                        optionsFor(t, "{"),
		"samples.yaml holds no object":                                                          optionsFor(t, ""),
		"give --sample":                                                                         with(func(o *Options) { o.Samples = nil }),
		"give the operator's command":                                                           with(func(o *Options) { o.Command = nil }),
		"holds no CustomResourceDefinition":                                                     with(func(o *Options) { o.CRDs = o.Samples[0] }),
		"--env NOT_SET_ANYWHERE: that variable is not set":                                      with(func(o *Options) { o.Env = list{"NOT_SET_ANYWHERE"} }),
		`"A B" is no name of a variable`:                                                        with(func(o *Options) { o.Env = list{"A B=c"} }),
		"subject.yaml exists, and is left as it is":                                             with(func(o *Options) { _ = os.Symlink("absent", filepath.Join(o.Out, subjectFile)) }),
	} {
		NewWithT(t).Expect(Run(t.Context(), options)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestAFileThatAppearsMeanwhileIsKeptAndNothingIsWritten(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, subjectFile), []byte("mine"), 0o600)).To(Succeed())
	g.Expect(writeNew(dir, nil)).Error().To(MatchError(os.ErrExist))
	g.Expect(os.ReadFile(filepath.Join(dir, subjectFile))).To(BeEquivalentTo("mine"))
	g.Expect(filepath.Join(dir, "contract.yaml")).NotTo(BeAnExistingFile())
}

func TestAChildThatFollowedAnEditHasToDoSoAgain(t *testing.T) {
	g, d := NewWithT(t), drafted(t, orders, strings.Replace(orders, "1}", "2}", 1))
	g.Expect(d.learn([]probe{watched(t, created, `operator Deployment d {spec: {replicas: 1}}`, `operator Secret s {data: {a: b}}`, stepBuilt,
		stepEdit, `operator Deployment d {spec: {replicas: 2}}`, stepEdited)})).To(Succeed())
	contract, _ := load(t, d)
	script, err := contract.Scenarios[1].Cells[0].Script(nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(slices.DeleteFunc(script.Steps, func(step matrix.Step) bool { return step.Name != "followed" })).To(
		ConsistOf(HaveField("Eventually.Where", "object.spec != saved.child0.spec")))
}
