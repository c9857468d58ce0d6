package e2e_test

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// begin starts a run, and returns once its first cell has passed. finish returns its exit code.
func (u user) begin(arguments ...string) (run *exec.Cmd, finish func() int) {
	run = u.command(binary, append([]string{"verify", "--out", u.out}, arguments...)...)
	stdout, err := run.StdoutPipe()
	u.Expect(run.Start(), err).To(Succeed())
	u.Expect(bufio.NewReader(stdout).ReadString('\n')).To(HavePrefix("passed"))
	return run, func() int {
		_, _ = io.Copy(io.Discard, stdout)
		_ = run.Wait() // The exit code says it all.
		return run.ProcessState.ExitCode()
	}
}

func TestAnAPIServerThatDiesIsNotTheSubjectsFailure(t *testing.T) {
	o := newOwner(t)
	_, finish := o.begin(o.on(mine, "--subject", "hardened", "--label-filter", "selection")...)
	o.Expect(o.cluster.Delete()).To(Succeed())
	o.Expect(finish()).To(Equal(2))
	o.Expect(o.outcomes()).To(And(HaveEach(BeElementOf(reports.Passed, reports.Error, reports.NotRun)), ContainElement(reports.NotRun)))
}

// A limit on the size of files fails writes as a full disk does, and needs no privilege.
func TestAFullDiskIsNoVerdict(t *testing.T) {
	u := newUser(t)
	const cell = "claim/generation-stays"
	u.verify(0, "--cell", cell)
	limited := func(blocks string) string {
		return u.run(2, "sh", "-c", `ulimit -f "$0" && exec "$@"`, blocks, binary, "verify", cold, "--out", u.out, "--cell", cell)
	}
	u.Expect(limited("1")).To(ContainSubstring("file too large"))
	u.Expect(filepath.Glob(u.out+"/*")).To(ConsistOf(HaveSuffix("/.fleetproof")), "neither the older report nor a part of the new one")
	u.Expect(limited("4096")).To(ContainSubstring("etcd did not start"))
	u.Expect(u.outcomes()).To(HaveEach(reports.Error))
}

func TestAStoreThatFillsUpUnderTheSubjectIsNotItsFailure(t *testing.T) {
	u := newUser(t)
	// It gives up on its first error, and so would seem never to answer the claim.
	subject := u.script("    uid = claim", `    try:
        for n in range(100):
            call("POST", "/api/v1/namespaces/default/configmaps", {"metadata": {"name": f"c{n}"}, "data": {"a": "x" * 900000}})
    except OSError:
        sys.exit(time.sleep(600))
    uid = claim`, "budgets: {patience: 100ms, settle: 2s}\nreactsWithin: 1s")
	u.Expect(u.run(2, "env", "ETCD_QUOTA_BACKEND_BYTES=8000000", binary, "verify", cold, "--out", u.out, "--subject", subject, "--cell", "claim/fulfil")).
		To(ContainSubstring("cluster hub failed, not the subject: etcdserver: mvcc: database space exceeded"))
	u.Expect(u.outcomes()).To(HaveEach(reports.Error))
}

func TestATakenPortIsNotTheSubjectsFailure(t *testing.T) {
	u := newUser(t)
	taken, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	u.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = taken.Close() })
	// Only when it is restarted, in the middle of a cell, does it find its port taken.
	u.write("run.sh", "#!/bin/sh\nmkdir started || exec "+binary+" fake provisioner --metrics-address "+taken.Addr().String()+"\nexec "+binary+" fake provisioner\n")
	u.Expect(u.verify(2, "--subject", u.subject("provisioner", "[./run.sh]", ""), "--cell", "claim/fulfil+crash-1-provisioner")).
		To(ContainSubstring("this machine may be at fault (address already in use)"))
	u.Expect(u.outcomes()).To(HaveEach(reports.Error))
}

func TestTwoRunsAtOnceShareNothingButTheCache(t *testing.T) {
	u := newUser(t)
	// The same cells make objects of the same names, and only one of the two subjects may clean up after a policy.
	other, filter := u, []string{"--cell", "claim/policy-deleted", "--cell", "claim/no-owner-reference"}
	other.out = t.TempDir()
	run := u.command(binary, append([]string{"verify", "--out", u.out, "--subject", "literal", "--debug"}, filter...)...)
	input, _ := run.StdinPipe()
	stderr, err := run.StderrPipe()
	u.Expect(run.Start(), err).To(Succeed())
	// It is under way once it prints, and --debug holds it until its input ends.
	u.Expect(bufio.NewReader(stderr).ReadString('\n')).NotTo(BeEmpty())
	go func() { _, _ = io.Copy(io.Discard, stderr) }()

	u.Expect(u.verify(2, filter...)).To(ContainSubstring("another run is writing to"))
	other.verify(0, filter...)
	u.Expect(other.outcomes()).To(HaveEach(reports.Passed))
	u.Expect(input.Close()).To(Succeed())
	u.Expect(run.Wait()).To(Succeed())
	u.Expect(u.report().Totals).To(HaveKeyWithValue(reports.KnownGap, 2))
}
