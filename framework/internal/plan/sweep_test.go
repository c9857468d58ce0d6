package plan

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestAHoldCanNameAKindWithItsGroup(t *testing.T) {
	c := &Case{Contract: &contract.Contract{Contract: &matrix.Contract{Kinds: []matrix.Kind{{Kind: "Cluster"}, {Kind: "Cluster.my-db.example.com"}}}}}
	for name, kind := range map[string]string{"hold-2-Cluster-my-role": "Cluster", "hold-2-Cluster.my-db.example.com-my-role": "Cluster.my-db.example.com"} {
		NewWithT(t).Expect(c.sweptFault().FindStringSubmatch(name)[3:6]).To(Equal([]string{"2", kind, "my-role"}))
	}
}
