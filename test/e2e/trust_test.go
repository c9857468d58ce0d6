package e2e_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestAnAPIServerThatDiesIsNotTheSubjectsFailure(t *testing.T) {
	o := newOwner(t)
	run := o.command(binary, append([]string{"verify", "--out", o.out}, o.on(mine, "--subject", "hardened", "--label-filter", "selection")...)...)
	stdout, err := run.StdoutPipe()
	o.Expect(run.Start(), err).To(Succeed())
	o.Expect(bufio.NewReader(stdout).ReadString('\n')).To(HavePrefix("passed"))
	o.Expect(o.cluster.Delete()).To(Succeed())
	_, _ = io.Copy(io.Discard, stdout)
	o.Expect(run.Wait()).To(MatchError("exit status 2"))
	o.Expect(o.outcomes()).To(And(HaveEach(BeElementOf(reports.Passed, reports.Error, reports.NotRun)), ContainElement(reports.NotRun)))
}

func TestASubjectThatFloodsItsLogAndIgnoresSIGTERMIsBounded(t *testing.T) {
	u := newUser(t)
	u.write("rude.sh", "#!/bin/sh\ntrap '' TERM\nyes flood | head -c 50000000\n"+binary+" fake provisioner --mode Ignore\nwhile sleep 1; do :; done\n")
	u.verify(1, "--subject", u.subject("provisioner", "[./rude.sh]", "budgets: {start: 1m, patience: 100ms}"), "--cell", "claim/fulfil")
	log, err := os.Stat(u.out + "/" + u.report().Results[0].Evidence + "/process-provisioner.log")
	u.Expect(err).NotTo(HaveOccurred())
	u.Expect(log.Size()).To(BeNumerically("<", 5<<20))
}

func TestAWarmControlPlaneIsBorrowedAndLeftClean(t *testing.T) {
	u := newUser(t)
	// A version of its own keeps it from the other tests, and from a developer's.
	version := []string{"--kubernetes-version", "1.34"}
	u.run(0, binary, append([]string{"up"}, version...)...)
	t.Cleanup(func() { _ = exec.Command(binary, append([]string{"down"}, version...)...).Run() }) //nolint:noctx // The test's has ended.
	for _, subject := range []string{"as-published", "hardened", "as-published"} {
		u.Expect(u.verify(0, append(version, "--subject", subject, "--cell", "claim/terms-presence", "--cell", "claim/fulfil")...)).NotTo(ContainSubstring("Not using the warm"))
	}
	u.Expect(u.run(0, binary, append([]string{"down"}, version...)...)).To(BeEmpty())
}
