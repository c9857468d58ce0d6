package suites_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/suites"
)

func TestAStarterNamesTheContractsThatDoNotApplyByRole(t *testing.T) {
	g := NewWithT(t)
	text := func(roles ...string) ([]byte, error) {
		return suites.Starter{Name: "mine", Version: "v1", Roles: roles}.Text("subject.yaml")
	}
	g.Expect(text("provisioner")).NotTo(ContainSubstring("contracts:"))
	g.Expect(text("drainer")).To(ContainSubstring(`contracts: ["rollout"]`))
	g.Expect(text("placement-controller", "hub")).To(ContainSubstring(`contracts: ["claim","placement"]`))
	_, err := text("drainr")
	g.Expect(err).To(MatchError(ContainSubstring(`did you mean "drainer"`)))
}
