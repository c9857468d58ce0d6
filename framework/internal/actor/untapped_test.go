package actor

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestADeletionIsTheDeployedProgramsUnlessTheCollectorHadCause(t *testing.T) {
	one := []*program{{spec: &matrix.Process{Name: "mine", FieldManager: "acme"}}}
	two := append([]*program{{spec: &matrix.Process{Name: "other", FieldManager: "other"}}}, one...)
	const owner, owned = `scenario Thing owner {}`, `scenario Thing a {metadata: {ownerReferences: [{uid: "1"}]}}`
	for name, test := range map[string]struct {
		lines    []string
		suspects []*program
		author   string
	}{
		"no owner":        {[]string{`scenario Thing a {}`}, one, "mine"},
		"its owner stays": {[]string{owner, owned}, one, "mine"},
		"its owner went":  {[]string{owner, owned, `scenario Thing owner gone`}, one, ""},
		"two could do it": {[]string{`scenario Thing a {}`}, two, ""},
	} {
		versions := historytest.Parse(t, append(test.lines, `nobody Thing a gone`)...).Versions
		last := len(versions) - 1
		NewWithT(t).Expect(likelyAuthor(versions[last], versions[:last], test.suspects)).To(Equal(test.author), name)
	}
}
