package suites

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// withPlacer writes a contract whose role placer runs on a member, unlike that of work.
func withPlacer(t *testing.T, name string) string {
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, fstest.MapFS{
		"contract.yaml": {Data: []byte(`{apiVersion: fleetproof/v1, kind: Contract, name: ` + name + `, version: "1", title: Mine,
			kinds: [{apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true}], roles: [{name: placer, cluster: member}],
			clauses: [{id: MINE-1, role: placer, level: MUST, source: Design, text: It makes nothing.}]}`)},
		"scenarios/one.yaml": {Data: []byte(`{apiVersion: fleetproof/v1, kind: Scenario, id: ` + name + `/one, title: One, clauses: [MINE-1], steps: [{never: {kind: ConfigMap}}]}`)},
	})).To(Succeed())
	return dir
}

func subjectWith(keys string) subjectFile {
	return subjectFile{File: matrix.File{Name: "subject.yaml", Text: []byte("{apiVersion: fleetproof/v1, kind: Subject, name: s, version: v1, " + keys + "}")}}
}

func withScenarios(contracts []*framework.Contract) (names []string) {
	for _, contract := range contracts {
		if len(contract.Scenarios) > 0 {
			names = append(names, contract.Name)
		}
	}
	return names
}

func TestARunLoadsOnlyTheContractsThatItNeeds(t *testing.T) {
	const applier = `processes: [{roles: [work-applier], command: [sh]}]`
	for _, test := range []struct {
		subject string
		filter  reports.Filter
		want    []string
	}{
		{applier, reports.Filter{}, []string{"work"}},
		{`processes: [{roles: [provisioner], command: [sh]}]`, reports.Filter{}, []string{"claim", "fulfilment"}},
		{`processes: [{roles: [provisioner], command: [sh]}]`, reports.Filter{Contracts: []string{"claim"}}, []string{"claim"}},
		{`contracts: [namespace], ` + applier, reports.Filter{}, []string{"namespace"}},
		{applier, reports.Filter{Cells: []string{"claim/fulfil"}}, []string{"claim", "work"}},
	} {
		request := Request{Filter: test.filter}
		options, err := request.options(subjectWith(test.subject), request.needs)
		NewWithT(t).Expect(withScenarios(options.Contracts), err).To(Equal(test.want), test.subject)
	}
}

func TestALaterBundledContractExistsOnlyWhenNamed(t *testing.T) {
	g, bundled := NewWithT(t), slices.Clone(bundledContracts[1:3])
	bundled[1].byRole = false
	contracts, err := Request{}.contracts(bundled, nil, everyContract)
	g.Expect(contracts, err).To(HaveExactElements(HaveField("Contract.Name", "namespace")))
	contracts, err = Request{}.contracts(bundled, []string{"work"}, everyContract)
	g.Expect(withScenarios(contracts), err).To(Equal([]string{"namespace", "work"}))
	g.Expect(slices.DeleteFunc(slices.Clone(bundledContracts), func(b bundledContract) bool { return !b.byRole })).To(HaveLen(5))
}

func TestAUsersContractShadowsABundledOne(t *testing.T) {
	contracts, err := Contracts(withPlacer(t, "work"))
	g := NewWithT(t)
	g.Expect(withScenarios(contracts), err).To(Equal([]string{"claim", "namespace", "annotation", "fulfilment", "work"}))
	g.Expect(contracts[4].Title).To(Equal("Mine"))
}

func TestARoleBelongsToItsContract(t *testing.T) {
	g, request := NewWithT(t), Request{Matrices: []string{withPlacer(t, "mine")}}
	for keys, want := range map[string]map[string]string{
		"":                {"work": matrix.Hub, "mine": matrix.OnMember},
		", cluster: each": {"work": matrix.OnEach, "mine": matrix.OnEach},
	} {
		options, err := request.options(subjectWith(`processes: [{roles: [placer], command: [sh]`+keys+`}]`), request.needs)
		g.Expect(withScenarios(options.Contracts), err).To(Equal([]string{"work", "mine"}))
		for _, contract := range options.Contracts {
			if len(contract.Scenarios) > 0 {
				g.Expect(options.Subject.Processes[0].ClusterIn(contract.Contract)).To(Equal(want[contract.Name]), contract.Name)
			}
		}
	}
}
