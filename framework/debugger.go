package framework

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// Debugger makes a run interactive: it lifts deadlines, streams logs and pauses before each teardown.
// Its unexported methods do nothing on nil.
type Debugger struct {
	// In is where the person presses Enter. At its end, nothing waits for them any more.
	In  io.Reader
	Out io.Writer
	// Attach names a process that the person starts, in place of the harness.
	Attach string

	reading sync.Once
	lines   chan struct{}
	writing sync.Mutex
}

func (d *Debugger) say(format string, arguments ...any) {
	d.writing.Lock()
	defer d.writing.Unlock()
	_, _ = fmt.Fprintf(d.Out, format, arguments...)
}

func (d *Debugger) enter() <-chan struct{} {
	d.reading.Do(func() {
		d.lines = make(chan struct{})
		go func() {
			defer close(d.lines)
			for lines := bufio.NewScanner(d.In); lines.Scan(); {
				d.lines <- struct{}{}
			}
		}()
	})
	return d.lines
}

// stream returns a writer to an actor's log that also shows each line.
func (d *Debugger) stream(actor string, log io.Writer) io.Writer {
	if d == nil {
		return log
	}
	return io.MultiWriter(log, prefixed{d, actor})
}

type prefixed struct {
	debugger *Debugger
	actor    string
}

func (p prefixed) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		p.debugger.say("[%s] %s\n", p.actor, bytes.TrimRight(line, "\n"))
	}
	return len(text), nil
}

// attaches reports whether the person starts this process, and if so tells them how.
func (d *Debugger) attaches(name, dir string, env, command []string) bool {
	if d == nil || d.Attach != name {
		return false
	}
	d.say("\nStart process %s yourself, for example in a debugger. The run goes on once it reads the contract's kinds:\n\n  cd %s && env %s %s\n\n",
		name, process.Quote(dir), process.Join(env), process.Join(command))
	return true
}

// overtime returns what a wait calls once its patience is spent, to ask whether to give up.
func (d *Debugger) overtime(step matrix.Step) func() bool {
	told := false
	return func() bool {
		if d == nil || step.Optional {
			return true
		}
		if !told {
			d.say("%s (%s) would have failed by now. It goes on waiting; press Enter to let it fail.\n", step.Name, step.Position)
			told = true
		}
		select {
		case <-d.enter():
			return true
		default:
			return false
		}
	}
}

func (d *Debugger) pause(ctx context.Context, s *stage) {
	if d == nil {
		return
	}
	dir, err := os.MkdirTemp("", "fleetproof-debug-")
	if err != nil {
		d.say("Cannot write a kubeconfig: %v\n", err)
		return
	}
	defer func() { _ = os.RemoveAll(dir) }()
	result := s.trials[0].result
	d.say("\n%s %s\nPaused before teardown. To look around as admin:\n", result.Outcome, result.Explain())
	for _, site := range s.worker.allSites() {
		path := filepath.Join(dir, site.Name)
		if err := clusters.WriteKubeconfig(path, site.Name, site.Config); err != nil {
			d.say("  %s: %v\n", site.Name, err)
		} else {
			d.say("  export KUBECONFIG=%s\n", process.Quote(path))
		}
	}
	d.say("Press Enter to go on.\n")
	select {
	case <-d.enter():
	case <-ctx.Done():
	}
}
