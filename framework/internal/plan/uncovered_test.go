package plan

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestUncoveredCRDs(t *testing.T) {
	kind := func(resource string) matrix.Kind {
		return matrix.Kind{APIVersion: "acme.dev/v1", Kind: "K", Resource: resource}
	}
	of := func(resource string) *contract.Contract {
		return &contract.Contract{Contract: &matrix.Contract{Kinds: []matrix.Kind{kind(resource)}}, CRDs: contract.CRDs{contract.EmptyCRD(kind("ours"))}}
	}
	a, b := of("as"), of("bs")
	brought := contract.CRDs{contract.EmptyCRD(kind("cs")), contract.EmptyCRD(kind("bs")), contract.EmptyCRD(kind("as"))}
	p := &Plan{CRDs: map[*contract.Contract]contract.CRDs{a: append(a.CRDs, brought...), b: brought}}
	g := NewWithT(t)
	g.Expect(p.uncoveredCRDs([]*contract.Contract{a, b})).To(Equal([]string{"cs.acme.dev"}))
	g.Expect(p.uncoveredCRDs([]*contract.Contract{a})).To(Equal([]string{"bs.acme.dev", "cs.acme.dev"}))
}
