// Package e2e_test runs fleetproof as its users do: as a program, on real API servers.
package e2e_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gstruct"

	"github.com/fleetproof/fleetproof/internal/testcluster"
	"github.com/fleetproof/fleetproof/reports"
)

const root = "../.."

// cold names the default release in full, so that a run borrows no control plane that a developer keeps warm.
const cold = "--kubernetes-version=1.34.3"

// innerTest is set for a test that another runs as a user's own. It needs no binary.
const innerTest = "E2E_INNER_TEST"

var binary string

func TestMain(m *testing.M) {
	// These tests mostly wait, so one more than there are cores can run at once. Ginkgo refuses the flag, so make cannot pass it.
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.NumCPU()+1)) // Package testing defines it.
	if testcluster.SkipWithShort(".") {
		return
	}
	if os.Getenv(innerTest) != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "e2e-")
	if err == nil {
		binary = filepath.Join(dir, "fleetproof")
		build := exec.Command("go", "build", "-o", binary, root+"/cmd/fleetproof") //nolint:noctx // TestMain has no context.
		build.Stderr = os.Stderr
		err = build.Run()
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

// user has a folder for its files, one for reports, and one that fleetproof takes for its own temporary files.
type user struct {
	*WithT
	t              *testing.T
	dir, out, temp string
	// cwd is where commands run.
	cwd string
}

func newUser(t *testing.T) user {
	t.Parallel()
	u := user{NewWithT(t), t, t.TempDir(), t.TempDir(), t.TempDir(), root}
	// Each process that fleetproof starts has a folder there until it has been killed.
	t.Cleanup(func() { u.Eventually(filepath.Glob, "30s").WithArguments(u.temp + "/fleetproof-*").Should(BeEmpty()) })
	return u
}

func (u user) write(name, text string) string {
	path := filepath.Join(u.dir, name)
	u.Expect(os.WriteFile(path, []byte(text), 0o700)).To(Succeed())
	return path
}

// subject writes a subject file with one process, and any further top-level keys.
func (u user) subject(role, command, more string) string {
	return u.write("subject.yaml", fmt.Sprintf("apiVersion: fleetproof/v1\nkind: Subject\nname: mine\nversion: v1\nprocesses:\n  - roles: [%s]\n    command: %s\n%s", role, command, more))
}

func fake(arguments string) string { return `["${fleetproof.executable}", fake, ` + arguments + `]` }

func (u user) command(program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), program, arguments...)
	cmd.Dir = u.cwd
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "MAKE") || strings.HasPrefix(entry, "FLEETPROOF_SUBJECT=") || strings.HasPrefix(entry, "FLEETPROOF_OUT=")
	})
	cmd.Env = append(cmd.Env, "TMPDIR="+u.temp)
	return cmd
}

// run requires an exit code, and returns all that was printed.
func (u user) run(code int, program string, arguments ...string) string {
	u.t.Helper()
	cmd := u.command(program, arguments...)
	output, _ := cmd.CombinedOutput()
	u.Expect(cmd.ProcessState.ExitCode()).To(Equal(code), "%q printed:\n%s", arguments, output)
	return string(output)
}

func (u user) verify(code int, arguments ...string) string {
	u.t.Helper()
	return u.run(code, binary, append([]string{"verify", "--out", u.out}, arguments...)...)
}

func (u user) report() *reports.Report {
	report, err := reports.Read(filepath.Join(u.out, reports.JSONFile))
	u.Expect(err).NotTo(HaveOccurred())
	return report
}

func (u user) outcomes() map[string]reports.Outcome {
	outcomes := map[string]reports.Outcome{}
	for _, result := range u.report().Results {
		outcomes[result.ID] = result.Outcome
	}
	return outcomes
}

// script writes a subject that is the example provisioner with one change, and any further top-level keys.
func (u user) script(old, replacement, more string) string {
	u.needsPython()
	text, err := os.ReadFile(root + "/examples/script-provisioner/provisioner.py")
	u.Expect(string(text), err).To(ContainSubstring(old))
	u.write("provisioner.py", strings.Replace(string(text), old, replacement, 1))
	return u.subject("provisioner", "[./provisioner.py]", more)
}

func (u user) needsPython() {
	if _, err := exec.LookPath("python3"); err != nil {
		u.t.Skip("python3 is not installed")
	}
}

// hasVerdicts requires exactly these cells in the report. Each pattern is for a cell's outcome, what its failures saw, and its message.
func (u user) hasVerdicts(patterns map[string]string) {
	u.t.Helper()
	verdicts, keys := map[string]string{}, gstruct.Keys{}
	for _, result := range u.report().Results {
		verdict := string(result.Outcome)
		for _, failure := range result.Failures {
			verdict += fmt.Sprintf(" %s: %s", failure.Clause, failure.Seen)
		}
		verdicts[result.ID] = strings.TrimSpace(verdict + " " + result.Message)
	}
	for cell, pattern := range patterns {
		keys[cell] = MatchRegexp("^" + pattern)
	}
	u.Expect(verdicts).To(gstruct.MatchAllKeys(keys))
}
