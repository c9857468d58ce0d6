package plan

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
)

func TestWhatKeepsAnUpgradeFromItsRest(t *testing.T) {
	hold := matrix.Step{Fault: &matrix.Fault{Name: "lag", Do: matrix.HoldWatch}}
	command := matrix.Step{Run: &matrix.Run{Background: "drain"}}
	for name, test := range map[string]struct {
		steps []matrix.Step
		want  bool
	}{
		"a held watch":            {[]matrix.Step{hold}, true},
		"one that is lifted":      {[]matrix.Step{hold, {Lift: "lag"}}, false},
		"one that converge lifts": {[]matrix.Step{hold, {Converge: &struct{}{}}}, false},
		"a crash":                 {[]matrix.Step{{Fault: &matrix.Fault{Name: "death", Do: matrix.Crash}}}, false},
		"a command":               {[]matrix.Step{command}, true},
		"one that has finished":   {[]matrix.Step{command, {Finish: &matrix.Finish{Of: "drain"}}}, false},
	} {
		NewWithT(t).Expect(underWay(test.steps)).To(Equal(test.want), name)
	}
}
