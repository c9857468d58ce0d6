package actor

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestTheLimitOnWritesGrowsWithWhatTheStepsCreate(t *testing.T) {
	for creations, want := range map[int]int{0: 5_020, 200: 49_020} {
		steps := append(slices.Repeat([]matrix.Step{{Create: &matrix.Create{}}}, creations), matrix.Step{Settle: &struct{}{}})
		l := newLimits(nil, []*plan.Case{{Cell: &matrix.Cell{}, Script: &matrix.Script{Steps: steps}}})
		admitted := 0
		for admitted <= want && l.admit(record.Request{Actor: "busy", Verb: record.VerbUpdate}) == "" {
			admitted++
		}
		NewWithT(t).Expect(admitted).To(Equal(want))
	}
}
