package subject

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
)

func TestOnlyItsOwnManagerIsAdoptedOnASharedCluster(t *testing.T) {
	g := NewWithT(t)
	deployed := Subject{Subject: &matrix.Subject{Processes: []matrix.Process{{FieldManager: "acme"}}}}
	for manager, adopted := range map[string][2]bool{"acme": {true, true}, "second": {false, true}, "kube-controller-manager": {false, false}} {
		g.Expect([2]bool{Adopts(deployed, true)(manager), Adopts(deployed, false)(manager)}).To(Equal(adopted), manager)
	}
}
