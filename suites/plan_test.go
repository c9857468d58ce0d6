package suites_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func subjectWith(t *testing.T, role string) string {
	path := filepath.Join(t.TempDir(), "subject.yaml")
	text := "{apiVersion: fleetproof/v1, kind: Subject, name: mine, version: v1, processes: [{roles: [" + role + "], command: [sh]}]}"
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func TestARunListsNoCellOfAnUndeclaredContractUnlessItIsAskedFor(t *testing.T) {
	g, subject := NewWithT(t), subjectWith(t, "provisioner")
	planned := func(filter reports.Filter) *reports.Report {
		plan, err := suites.Request{Subject: subject, Filter: filter}.Plan()
		g.Expect(err).NotTo(HaveOccurred())
		return plan.Report()
	}
	g.Expect(planned(reports.Filter{}).Results).To(HaveEach(HaveField("Contract", "claim")))
	g.Expect(planned(reports.Filter{Contracts: []string{"fulfilment"}}).Results).To(HaveEach(HaveField("Contract", "fulfilment")))
	g.Expect(planned(reports.Filter{Cells: []string{"claim/fulfil"}}).Contracts).To(ConsistOf(HaveField("Name", "claim")))
}

func TestAContractFromAnFS(t *testing.T) {
	g, subject := NewWithT(t), subjectWith(t, "keeper, plugin")
	request := func(folder fs.FS) suites.Request { return suites.Request{Subject: subject, MatrixFS: []fs.FS{folder}} }
	plan, err := request(os.DirFS(everyKey)).Plan()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plan.Cases).To(ConsistOf(HaveField("ID", "things/all")))
	options, err := request(os.DirFS(everyKey)).Options()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(options.Contracts[len(options.Contracts)-1].CRDs).To(HaveLen(1))

	g.Expect(request(os.DirFS("testdata")).Plan()).Error().To(MatchError(ContainSubstring("for the contract in every-key, use fs.Sub")))
	text, err := os.ReadFile(everyKey + "/contract.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(request(fstest.MapFS{"contract.yaml": {Data: text}}).Plan()).Error().To(MatchError(ContainSubstring("has no scenario")))
}

func TestACellThatNeedsAFieldGoesByTheSubjectsCRDs(t *testing.T) {
	for field, lacks := range map[string]bool{"size": false, "volume": true} {
		g, crds := NewWithT(t), t.TempDir()
		text, err := os.ReadFile(everyKey + "/crds/things.yaml")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(crds+"/things.yaml", bytes.ReplaceAll(text, []byte("size"), []byte(field)), 0o600)).To(Succeed())
		plan, err := suites.Request{Subject: subjectWith(t, "keeper, plugin"), Matrices: []string{everyKey}, CRDs: crds}.Plan()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(plan.Cases[0].Unsupported == "it needs the field spec.size, which the subject's Thing lacks").To(Equal(lacks), plan.Cases[0].Unsupported)
	}
}
