package e2e_test

import (
	"cmp"
	"context"
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

var soakRuns = flag.Int("soak", 0, "how many times to run the claim contract in search of a flake")

func TestOutcomesDependOnNeitherOrderNorLoad(t *testing.T) {
	if *soakRuns == 0 {
		t.Skip("make soak runs this")
	}
	u := newUser(t)
	var first map[string]reports.Outcome
	for run := 1; run <= *soakRuns; run++ {
		loaded, unload := context.WithCancel(t.Context())
		for range runtime.NumCPU() * (1 - run%2) {
			go func() {
				for loaded.Err() == nil {
				}
			}()
		}
		u.verify(0, "--subject", cmp.Or(os.Getenv("FLEETPROOF_SUBJECT"), "as-published"), "--contract", "claim", "--shuffle", strconv.Itoa(run))
		unload()
		if first == nil {
			first = u.outcomes()
		}
		u.Expect(u.outcomes()).To(Equal(first), "with --shuffle %d", run)
	}
}
