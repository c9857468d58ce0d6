package e2e_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// moment starts a run, and returns once it is at a certain point.
type moment func(u user, start func(env []string, arguments ...string))

func (u user) awaitFile(pattern string) {
	u.Eventually(filepath.Glob, "5m").WithArguments(pattern).ShouldNot(BeEmpty())
}

func whileInstalling(u user, start func([]string, ...string)) {
	u.write("micromamba", "#!/bin/sh\nsleep 600 &\ntouch "+u.dir+"/installing\nwait\n")
	start([]string{"PATH=" + u.dir + ":" + os.Getenv("PATH"), "FLEETPROOF_BINARY_SOURCES=conda", "FLEETPROOF_CACHE=" + u.t.TempDir()}, "--cell", "claim/fulfil")
	u.awaitFile(u.dir + "/installing")
}

func whileStarting(u user, start func([]string, ...string)) {
	start(nil, cold, "--cell", "claim/fulfil")
	u.awaitFile(u.temp + "/fleetproof-*/certs/apiserver.crt")
}

func amongCells(u user, start func([]string, ...string)) {
	start(nil, cold, "--subject", "hardened", "--label-filter", "issuer")
	u.awaitFile(u.out + "/cells/claim/*/result.json")
}

func TestASignalLeavesAPartialReportAndNoProcess(t *testing.T) {
	for name, reach := range map[string]moment{"installing": whileInstalling, "starting": whileStarting, "running": amongCells} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
			t.Run(name+"/"+signal.String(), func(t *testing.T) { interrupt(newUser(t), reach, signal, name == "running") })
		}
	}
}

func interrupt(u user, reach moment, signal syscall.Signal, somePassed bool) {
	// Every descendant inherits one end of this pipe, so the other end closes when the last of them has gone.
	reader, writer, err := os.Pipe()
	u.Expect(err).NotTo(HaveOccurred())
	run := u.command(binary, "verify", "--out", u.out)
	reach(u, func(env []string, arguments ...string) {
		// The launcher uses the descriptors 3 and 4 itself.
		run.Env, run.Args, run.ExtraFiles = append(run.Env, env...), append(run.Args, arguments...), []*os.File{nil, nil, writer}
		u.Expect(run.Start(), writer.Close()).To(Succeed())
	})
	u.Expect(run.Process.Signal(signal)).To(Succeed())
	u.Expect(run.Wait()).NotTo(Succeed())
	allGone := make(chan struct{})
	go func() { _, _ = io.ReadAll(reader); close(allGone) }()
	u.Eventually(allGone, "5s").Should(BeClosed())

	report := u.report()
	u.Expect(report.ExitCode()).To(Equal(2))
	u.Expect(report.Totals[reports.NotRun]).To(BeNumerically(">", 0))
	if signal != syscall.SIGKILL {
		u.Expect(run.ProcessState.ExitCode()).To(Equal(2))
		u.Expect(report.Run.Error).To(HavePrefix("interrupted"))
		u.Expect(report.Totals[reports.Passed] > 0).To(Equal(somePassed))
	}
}
