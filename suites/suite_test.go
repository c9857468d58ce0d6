package suites_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "github.com/onsi/ginkgo/v2" // The Ginkgo CLI finds suites by this import.

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestMain(m *testing.M) { suites.Main(m) }

// TestContracts takes its request from the environment, so that no shell has to carry users' text.
func TestContracts(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts API servers")
	}
	// A test starts in its package's folder, but users give paths from the module's root.
	t.Chdir("..")
	variable := func(name string) string { return os.Getenv("FLEETPROOF_" + name) }
	isOn := func(name string) bool { return !slices.Contains([]string{"", "0", "false", "no"}, variable(name)) }
	parallel, err := strconv.Atoi(cmp.Or(variable("PARALLEL"), "0"))
	if err != nil {
		t.Fatalf("PARALLEL is a number: %v", err)
	}
	suites.RunSpecs(t, suites.Request{
		Subject: variable("SUBJECT"), Matrices: filepath.SplitList(variable("MATRIX")),
		Filter:  reports.Filter{Contracts: strings.Fields(variable("CONTRACT")), Cells: strings.Fields(variable("CELL")), Shard: variable("SHARD")},
		Backend: variable("BACKEND"), Topology: variable("TOPOLOGY"), Parallel: parallel,
		KubernetesVersion: variable("KUBERNETES_VERSION"), NodeImage: variable("NODE_IMAGE"), Keep: isOn("KEEP"),
		Thorough: isOn("THOROUGH"), Slow: isOn("SLOW"), RequireComplete: isOn("REQUIRE_COMPLETE"),
		Out: variable("OUT"), Progress: os.Stderr,
	})
}
