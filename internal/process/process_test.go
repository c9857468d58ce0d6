package process_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/internal/process"
)

// stubborn ignores SIGTERM and has a child. Both hold the FIFO open, so its reader learns when both have ended.
func stubborn(fifo string) func(string) (process.Command, error) {
	return func(scratch string) (process.Command, error) {
		return process.Command{Arguments: []string{"sh", "-c", `trap '' TERM; exec >"$1"; sleep 600 & echo "$2"; wait`, "sh", fifo, scratch}}, nil
	}
}

func TestMain(m *testing.M) {
	if fifo := os.Getenv("LEASH_FIFO"); fifo != "" {
		if running, err := process.Start(io.Discard, stubborn(fifo)); err == nil {
			<-running.Done()
		}
		return
	}
	if os.Getenv("LEASH_ONLY") != "" {
		if leash, err := process.NewLeash("true", ""); err == nil {
			_, _ = os.Stdout.WriteString(leash.Dir)
		}
		return
	}
	os.Exit(m.Run())
}

func TestNothingOutlives(t *testing.T) {
	for name, start := range map[string]func(t *testing.T, fifo string) (end func()){
		"Stop": func(t *testing.T, fifo string) func() {
			running, err := process.Start(io.Discard, stubborn(fifo))
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			return func() { running.Stop(time.Millisecond) }
		},
		"a killed harness": func(t *testing.T, fifo string) func() {
			harness := exec.CommandContext(t.Context(), os.Args[0])
			harness.Env = append(os.Environ(), "LEASH_FIFO="+fifo)
			NewWithT(t).Expect(harness.Start()).To(Succeed())
			return func() { _, _ = harness.Process.Kill(), harness.Wait() }
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, fifo := NewWithT(t), t.TempDir()+"/fifo"
			g.Expect(syscall.Mkfifo(fifo, 0o600)).To(Succeed())
			end := start(t, fifo)
			file, err := os.Open(fifo)
			g.Expect(err).NotTo(HaveOccurred())
			reader := bufio.NewReader(file)
			scratch, _ := reader.ReadString('\n')
			g.Expect(strings.TrimSpace(scratch)).To(BeADirectory())
			end()
			if name == "Stop" {
				g.Expect(strings.TrimSpace(scratch)).NotTo(BeADirectory(), "only after a kill may the folder go later")
			}
			closed := make(chan struct{})
			go func() { _, _ = io.ReadAll(reader); close(closed) }()
			g.Eventually(closed, time.Minute).Should(BeClosed())
			g.Eventually(func() string { return strings.TrimSpace(scratch) }, time.Minute).ShouldNot(BeADirectory())
		})
	}
}

func TestAFolderGoesWithAHarnessThatDiesBeforeItsProgramStarts(t *testing.T) {
	g, temp := NewWithT(t), t.TempDir()
	harness := exec.CommandContext(t.Context(), os.Args[0])
	harness.Env = append(os.Environ(), "LEASH_ONLY=1", "TMPDIR="+temp)
	g.Expect(harness.Output()).To(HavePrefix(temp))
	g.Eventually(os.ReadDir, time.Minute).WithArguments(temp).Should(BeEmpty())
}

func TestJoinKeepsTextAsText(t *testing.T) {
	words := []string{"", "plain", "two words", "it's", `$(touch x) "q" \ ; * ~ !`, "a\nb"}
	output, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s|' `+shellescape.QuoteCommand(words)).Output()
	NewWithT(t).Expect(string(output), err).To(Equal(strings.Join(words, "|") + "|"))
}

func TestLogKeepsAPanicThroughAFlood(t *testing.T) {
	g, log := NewWithT(t), &process.Log{}
	for _, text := range []string{"no panic: here\npan", "ic: nil map\n", strings.Repeat("flood\n", 1<<20), "last\n"} {
		g.Expect(log.Write([]byte(text))).To(Equal(len(text)))
	}
	g.Expect(log.Panics()).To(ConsistOf("panic: nil map"))
	g.Expect(len(log.String())).To(BeNumerically("<=", 2<<20))
	g.Expect(log.Tail()).To(HaveSuffix("  flood\n  last"))
	log.Reset()
	g.Expect(log.Panics()).To(BeEmpty())
}
