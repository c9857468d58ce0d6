package actor

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestTheCPUOfACommandCountsUnlessItPolls(t *testing.T) {
	read := func(name string) record.Request {
		return record.Request{Verb: record.VerbGet, Kind: "Thing", Name: name}
	}
	a, write, discovery := read("a"), record.Request{Verb: record.VerbUpdate, Kind: "Thing", Name: "a"}, record.Request{Verb: record.VerbList}
	for name, test := range map[string]struct {
		requests []record.Request
		counts   bool
	}{
		"it is starting":       {[]record.Request{discovery, discovery, discovery}, true},
		"it reads many things": {[]record.Request{a, read("b"), read("c"), a}, true},
		"it polls":             {[]record.Request{a, read("b"), a, a}, false},
		"it has gone on":       {[]record.Request{a, a, a, write, a}, true},
	} {
		p := &program{spec: &matrix.Process{Name: "plugin"}, isCommand: true, handle: handle{cpu: func() time.Duration { return time.Second }}}
		for _, request := range test.requests {
			p.polling.note(request)
		}
		NewWithT(t).Expect((&Set{programs: []*program{p}}).CPU()["plugin"] > 0).To(Equal(test.counts), name)
	}
}
