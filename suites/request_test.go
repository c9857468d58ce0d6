package suites_test

import (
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
}
