package e2e_test

import (
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAWarmControlPlaneIsBorrowedAndLeftClean(t *testing.T) {
	u := newUser(t)
	// A version of its own keeps it from the other tests, and from a developer's.
	version := []string{"--kubernetes-version", "1.34"}
	u.run(0, binary, append([]string{"up", "--planes", "2"}, version...)...)
	t.Cleanup(func() { _ = exec.Command(binary, append([]string{"down"}, version...)...).Run() }) //nolint:noctx // The test's has ended.
	u.Expect(u.run(2, binary, append([]string{"up", "--planes", "3"}, version...)...)).To(ContainSubstring("2 are warm already"))
	for _, subject := range []string{"as-published", "hardened", "as-published"} {
		// With no source of binaries, it cannot start a control plane of its own.
		u.run(0, "env", append([]string{"FLEETPROOF_BINARY_SOURCES=assets", binary, "verify", "--out", u.out, "--subject", subject, "--cell", "claim/terms-presence", "--cell", "claim/fulfil"}, version...)...)
	}
	u.Expect(u.run(0, binary, append([]string{"down"}, version...)...)).To(BeEmpty())
}
