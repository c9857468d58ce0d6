// Package action_test runs the scripts of the GitHub Action as the runner would.
package action_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

type step struct {
	ID, If, Uses, Run string
	Env               map[string]string
}

func steps(g Gomega) []step {
	var action struct{ Runs struct{ Steps []step } }
	text, err := os.ReadFile("../../action.yml")
	g.Expect(yaml.Unmarshal(text, &action), err).To(Succeed())
	return action.Runs.Steps
}

// job is a runner's folder, with programs of the test's own first on PATH.
type job struct {
	*WithT
	t   *testing.T
	dir string
}

func newJob(t *testing.T, program, script string) job {
	j := job{NewWithT(t), t, t.TempDir()}
	j.Expect(os.WriteFile(filepath.Join(j.dir, program), []byte("#!/usr/bin/env bash\n"+script), 0o700)).To(Succeed())
	return j
}

func (j job) step(id string) *exec.Cmd {
	all := steps(j)
	i := slices.IndexFunc(all, func(s step) bool { return s.ID == id })
	j.Expect(i).NotTo(Equal(-1), "no step has the id %s", id)
	command := exec.CommandContext(j.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", all[i].Run)
	command.Dir = j.dir
	command.Env = []string{
		"PATH=" + j.dir + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + j.dir, "GITHUB_STEP_SUMMARY=summary", "GITHUB_OUTPUT=output",
		"GITHUB_PATH=path", "GITHUB_ENV=env", "SUBJECT=mine", "OUT=.", "ARGUMENTS=--label-filter\na || b\n",
	}
	return command
}

func (j job) file(name string) ([]byte, error) { return os.ReadFile(filepath.Join(j.dir, name)) }

func TestTheJobKeepsItsGo(t *testing.T) {
	j := newJob(t, "go", "")
	for _, s := range steps(j) {
		if strings.HasPrefix(s.Uses, "actions/setup-go") {
			j.Expect(s.If).To(Equal("steps.go.outputs.path == ''"))
		}
		j.Expect(s.Run).NotTo(ContainSubstring("GITHUB_ENV"))
		j.Expect(s.Env["GOTOOLCHAIN"] == "auto").To(Equal(s.ID == "build"), "only the build chooses a toolchain")
	}
	j.Expect(j.step("go").Run()).To(Succeed())
	j.Expect(j.file("output")).To(BeEquivalentTo("path=" + j.dir + "/go\n"))
}

func TestTheCacheIsSavedAfterAFailedRunToo(t *testing.T) {
	g := NewWithT(t)
	g.Expect(steps(g)).To(ContainElement(And(HaveField("Uses", HavePrefix("actions/cache/save")), HaveField("If", ContainSubstring("!cancelled()")))))
}

func TestTheStepEndsAsTheRunDoes(t *testing.T) {
	j := newJob(t, "fleetproof", `printf '%s\n' "$@"; echo verdict >report.md; exit 1`)
	output, err := j.step("verify").Output()
	j.Expect(err).To(MatchError("exit status 1"))
	j.Expect(output).To(BeEquivalentTo("verify\n--subject=mine\n--out=.\n--label-filter\na || b\n"))
	j.Expect(j.step("teardown").Output()).To(BeEmpty())
	j.Expect(j.file("summary")).To(BeEquivalentTo("verdict\n"))
}

// Like fleetproof, this program tears down at the first signal, and dies at a second or when nobody reads its output.
const slowTeardown = `
mkfifo release; exec 3<>release
trap 'trap - INT TERM; echo tearing down; read -r _ <&3; echo torn down; echo verdict >report.md; exit 2' INT TERM
echo started
while :; do read -r -t 1 _ <&3; done
`

func TestTeardownOutlastsACancelledStep(t *testing.T) {
	j := newJob(t, "fleetproof", slowTeardown)
	verify := j.step("verify")
	pipe, err := verify.StdoutPipe()
	j.Expect(verify.Start(), err).To(Succeed())
	output := bufio.NewReader(pipe)
	j.Expect(output.ReadString('\n')).To(Equal("started\n"))

	// The runner signals only the shell, twice, and then stops reading.
	j.Expect(verify.Process.Signal(syscall.SIGINT)).To(Succeed())
	j.Expect(output.ReadString('\n')).To(Equal("tearing down\n"))
	j.Expect(verify.Process.Signal(syscall.SIGTERM)).To(Succeed())
	j.Expect(verify.Wait()).To(MatchError("exit status 2"))

	j.Expect(steps(j)).To(ContainElement(And(HaveField("ID", "teardown"), HaveField("If", HavePrefix("always()")))))
	teardown := j.step("teardown")
	pipe, err = teardown.StdoutPipe()
	j.Expect(teardown.Start(), err).To(Succeed())
	output = bufio.NewReader(pipe)
	j.Expect(output.ReadString('\n')).To(HavePrefix("Waiting"))
	j.Expect(os.WriteFile(filepath.Join(j.dir, "release"), []byte("\n"), 0o600)).To(Succeed())
	j.Expect(io.ReadAll(output)).To(HaveSuffix("torn down\n"))
	j.Expect(teardown.Wait()).To(Succeed())
	j.Expect(j.file("summary")).To(BeEquivalentTo("verdict\n"))
}
