// Package released_test opens the files in testdata, which are as commit d0b5e6c had them. Never edit those.
package released_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob("testdata/" + pattern)
	NewWithT(t).Expect(paths, err).NotTo(BeEmpty())
	return paths
}

func TestReportsOpenWithTheirVerdicts(t *testing.T) {
	g := NewWithT(t)
	for _, path := range glob(t, "reports/*.json") {
		g.Expect(reports.Validate(path)).To(BeEmpty(), path)
		report, err := reports.Read(path)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(report.ExitCode()).To(Equal(reports.ExitOK))
		g.Expect(report.HTML()).To(ContainSubstring(report.Subject.Name))
		written, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(report)).To(MatchJSON(written), "nothing of %s may be lost", path)
	}
}

func TestSubjectsTopologiesAndTheExampleContractLoad(t *testing.T) {
	files := slices.Concat([]string{"testdata/hcp"}, glob(t, "subjects/*"), glob(t, "kubefleet/*"), glob(t, "*/subject.yaml"), glob(t, "topologies/*"))
	NewWithT(t).Expect(suites.Lint(files)).To(Succeed())
}

func TestSubjectsRunTheSameContractsAndKeepTheirCells(t *testing.T) {
	g := NewWithT(t)
	released, err := os.ReadFile("testdata/cells.txt")
	g.Expect(err).NotTo(HaveOccurred())
	missing := strings.Fields(string(released))
	for name, contracts := range map[string][]string{
		"as-published": {"claim", "namespace", "work", "annotation", "fulfilment"},
		"hardened":     {"claim", "namespace", "work", "annotation", "fulfilment"},
		"literal":      {"claim", "fulfilment"},
	} {
		plan, err := suites.Request{Subject: "testdata/subjects/" + name + ".yaml"}.Plan()
		g.Expect(err).NotTo(HaveOccurred())
		var names []string
		for _, contract := range plan.Report().Contracts {
			names = append(names, contract.Name)
		}
		g.Expect(names).To(Equal(contracts), name)
		for _, c := range plan.Cases {
			missing = slices.DeleteFunc(missing, func(id string) bool { return id == c.ID })
		}
	}
	g.Expect(missing).To(BeEmpty())
}
