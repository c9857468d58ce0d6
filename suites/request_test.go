package suites_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestWorkersFollowTheWork(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("FLEETPROOF_CACHE", t.TempDir())
	workers := func(request suites.Request, label string) int {
		request.Filter = reports.Filter{Label: label}
		plan, err := request.Plan()
		g.Expect(err).NotTo(HaveOccurred())
		return request.Workers(plan)
	}
	g.Expect(workers(suites.Request{}, "core")).To(Equal(1))
	g.Expect(workers(suites.Request{}, "schema")).To(Equal(1))
	g.Expect(workers(suites.Request{}, "spike")).To(Equal(2))
	g.Expect(workers(suites.Request{Parallel: 5}, "core")).To(Equal(5))
	g.Expect(workers(suites.Request{Subject: "../examples/script-provisioner/subject.yaml"}, "")).To(Equal(1))

	willing := filepath.Join(t.TempDir(), "subject.yaml")
	g.Expect(os.WriteFile(willing, []byte("{apiVersion: fleetproof/v1, kind: Subject, name: a, version: a, parallel: 3, processes: [{roles: [provisioner], command: [sh]}]}"), 0o600)).To(Succeed())
	g.Expect(workers(suites.Request{Subject: willing}, "")).To(Equal(3))
	g.Expect(workers(suites.Request{Subject: willing, Parallel: 1}, "")).To(Equal(1))
	g.Expect(workers(suites.Request{Subject: willing}, "core && PROVISIONER-1")).To(Equal(1))
	g.Expect(workers(suites.Request{Subject: willing, Faults: true}, "core && PROVISIONER-1")).To(Equal(3))
}

func TestASubjectCanAskForFewerCellsAtOnce(t *testing.T) {
	for setting, want := range map[string]int{"": 64, "cellsAtOnce: 1": 1, "cellsAtOnce: 20": 20, "cellsAtOnce: 64": 64} {
		g, file := NewWithT(t), filepath.Join(t.TempDir(), "subject.yaml")
		g.Expect(os.WriteFile(file, []byte("{apiVersion: fleetproof/v1, kind: Subject, name: a, version: a, processes: [{roles: [annotator], command: [sh]}], "+setting+"}"), 0o600)).To(Succeed())
		plan, err := suites.Request{Subject: file}.Plan()
		g.Expect(err).NotTo(HaveOccurred())
		largest := 0
		for _, cases := range plan.Batches() {
			largest = max(largest, len(cases))
		}
		g.Expect(largest).To(Equal(want), setting)
	}
}
