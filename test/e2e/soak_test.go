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

func soaker(t *testing.T) user {
	if *soakRuns == 0 {
		t.Skip("make soak runs this")
	}
	return newUser(t)
}

// underLoad keeps that many cores busy while it does the work.
func underLoad(ctx context.Context, cores int, work func()) {
	loaded, unload := context.WithCancel(ctx)
	defer unload()
	for range cores {
		go func() {
			for loaded.Err() == nil {
			}
		}()
	}
	work()
}

func TestOutcomesDependOnNeitherOrderNorLoad(t *testing.T) {
	u := soaker(t)
	var first map[string]reports.Outcome
	for run := 1; run <= *soakRuns; run++ {
		underLoad(t.Context(), runtime.NumCPU()*(1-run%2), func() {
			u.verify(0, "--subject", cmp.Or(os.Getenv("FLEETPROOF_SUBJECT"), "as-published"), "--contract", "claim", "--shuffle", strconv.Itoa(run))
		})
		if first == nil {
			first = u.outcomes()
		}
		report := u.report()
		t.Logf("--shuffle %d: %v in %.0f s", run, report.Totals, report.Run.DurationSeconds)
		for _, result := range report.Results {
			if result.Outcome != first[result.ID] {
				t.Errorf("%s is %s with --shuffle %d, and was %s at first", result.ID, result.Outcome, run, first[result.ID])
			}
		}
		u.Expect(report.Results).To(HaveLen(len(first)))
	}
}

func TestLoadHidesNoMutant(t *testing.T) {
	u := soaker(t)
	underLoad(t.Context(), runtime.NumCPU(), func() { t.Log(u.run(0, "go", "run", "./internal/mutants")) })
}

func TestALostRaceHidesNoMutant(t *testing.T) {
	t.Log(soaker(t).run(0, "go", "run", "./internal/mutants", "-lose-races"))
}
