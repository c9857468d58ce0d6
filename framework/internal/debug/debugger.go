// Package debug talks to the person who runs with --debug. Its functions do nothing on a nil Debugger.
// They are no methods, because package framework would publish those with the type.
package debug

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Debugger makes a run interactive: it lifts deadlines, streams logs and pauses before each teardown.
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

// Stream returns a writer to an actor's log that also shows each line.
func Stream(d *Debugger, actor string, log io.Writer) io.Writer {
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
		p.debugger.say("[%s] %s\n", p.actor, reports.Printable(string(bytes.TrimRight(line, "\r\n"))))
	}
	return len(text), nil
}

// Attaches reports whether the person starts this process, and if so tells them how.
func Attaches(d *Debugger, name, dir string, env, command []string) bool {
	if d == nil || d.Attach != name {
		return false
	}
	d.say("\nStart process %s yourself, for example in a debugger. The run goes on once it reads the contract's kinds:\n\n  cd %s && env %s %s\n\n",
		name, shellescape.Quote(dir), shellescape.QuoteCommand(env), shellescape.QuoteCommand(command))
	return true
}

// Overtime returns what a wait calls once its patience is spent, to ask whether to give up.
func Overtime(d *Debugger, step matrix.Step) func() bool {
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

// Pause shows a result and how to reach the clusters, and waits for Enter.
func Pause(ctx context.Context, d *Debugger, result reports.Result, all []*clusters.Cluster) {
	if d == nil {
		return
	}
	dir, err := os.MkdirTemp("", "fleetproof-debug-")
	if err != nil {
		d.say("Cannot write a kubeconfig: %v\n", err)
		return
	}
	defer func() { _ = os.RemoveAll(dir) }()
	d.say("\n%s %s\nPaused before teardown. To look around as admin:\n", result.Outcome, result.Explain())
	for _, cluster := range all {
		path := filepath.Join(dir, cluster.Name)
		if err := clusters.WriteKubeconfig(path, cluster.Name, cluster.Config); err != nil {
			d.say("  %s: %v\n", cluster.Name, err)
		} else {
			d.say("  export KUBECONFIG=%s\n", shellescape.Quote(path))
		}
	}
	d.say("Press Enter to go on.\n")
	select {
	case <-d.enter():
	case <-ctx.Done():
	}
}
