package suites_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	_ "github.com/onsi/ginkgo/v2" // The Ginkgo CLI finds suites by this import.

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestMain(m *testing.M) { suites.Main(m) }

// TestContracts takes its request from the environment, so that no shell has to carry users' text.
func TestContracts(t *testing.T) {
	// A test starts in its package's folder, but users give paths from the module's root.
	t.Chdir("..")
	suites.RunSpecs(t, suites.Request{
		Subject:  os.Getenv("FLEETPROOF_SUBJECT"),
		Backend:  os.Getenv("FLEETPROOF_BACKEND"),
		Filter:   reports.Filter{Contracts: strings.Fields(os.Getenv("FLEETPROOF_CONTRACT")), Cells: strings.Fields(os.Getenv("FLEETPROOF_CELL"))},
		Thorough: os.Getenv("FLEETPROOF_THOROUGH") != "",
		Slow:     os.Getenv("FLEETPROOF_SLOW") != "",
		Out:      cmp.Or(os.Getenv("FLEETPROOF_OUT"), suites.DefaultOut),
		Progress: os.Stderr,
	})
}
