package process

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKnownStrangersHideNoLaterDescendant(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	g, fifo := NewWithT(t), filepath.Join(t.TempDir(), "go-on")
	g.Expect(syscall.Mkfifo(fifo, 0o600)).To(Succeed())
	said, output := io.Pipe()
	// The child leaves the process group, so only its ancestry shows whose it is.
	running, err := Start(output, func(string) (Command, error) {
		script := `read _ <"$1"; setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' & wait`
		return Command{Arguments: []string{"sh", "-c", script, "sh", fifo}, Env: os.Environ(), EndsDaemons: true}, nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	defer running.Stop(0)

	known := map[int]bool{}
	g.Expect(running.family(known)).NotTo(BeEmpty())
	g.Expect(known).To(HaveKey(os.Getpid()))

	g.Expect(os.WriteFile(fifo, []byte("\n"), 0o600)).To(Succeed())
	line, _, err := bufio.NewReader(said).ReadLine()
	g.Expect(err).NotTo(HaveOccurred())
	child, err := strconv.Atoi(string(line))
	g.Expect(err).NotTo(HaveOccurred())
	for range 2 {
		g.Expect(running.family(known)).To(ContainElement(HaveField("PID", child)))
	}
}
