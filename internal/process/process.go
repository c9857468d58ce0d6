package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// Process is a running program on a leash.
type Process struct {
	cmd         *exec.Cmd
	leash       *Leash
	done        chan struct{}
	endsDaemons bool
	strangers   strangers
}

// Command is a program with its arguments, working directory and whole environment. A nil Env is the harness's own.
type Command struct {
	Arguments []string
	Dir       string
	Env       []string
	// Stdout, if set, takes the standard output apart from the rest.
	Stdout io.Writer
	// EndsDaemons also ends the descendants that have left the program's process group. It needs Env, and Linux.
	EndsDaemons bool
}

// Start runs the command that prepare returns, and sends all that it prints to output.
// prepare gets a private folder that goes when the program does, however the harness ends.
func Start(output io.Writer, prepare func(scratch string) (Command, error)) (*Process, error) {
	leash, err := NewLeash("", "")
	if err != nil {
		return nil, err
	}
	command, err := prepare(leash.Dir)
	if err != nil {
		leash.Cut()
		return nil, err
	}
	cmd := exec.Command(leash.Path(), command.Arguments...) //nolint:gosec,noctx // Running the user's program is the point, and the leash ends it.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, cmp.Or(command.Stdout, output), output
	if command.EndsDaemons {
		cmd.Env = append(slices.Clip(cmd.Env), followVariable+"=1")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// A grandchild that keeps the output open must not hide that the program has ended.
	if cmd.WaitDelay = 100 * time.Millisecond; command.Stdout != nil {
		// Output that is read as data must not be cut short on a busy machine.
		cmd.WaitDelay = 10 * time.Second
	}
	if err := cmd.Start(); err != nil {
		leash.Cut()
		return nil, err
	}
	process := &Process{cmd: cmd, leash: leash, done: make(chan struct{}), endsDaemons: command.EndsDaemons}
	go func() {
		_ = cmd.Wait() // Exit reports the result.
		close(process.done)
	}()
	return process, nil
}

// Run runs a command to its end or the context's. An error holds the last of what it printed.
func Run(ctx context.Context, command Command) error {
	log := &Log{}
	p, err := Start(log, func(string) (Command, error) { return command, nil })
	if err != nil {
		return err
	}
	defer p.Stop(0)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.done:
	}
	if !p.cmd.ProcessState.Success() {
		return fmt.Errorf("%s\n%s", p.Exit(), log.Tail())
	}
	return nil
}

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exit says how the program ended, and is empty while it runs.
func (p *Process) Exit() string {
	select {
	case <-p.done:
		return p.cmd.ProcessState.String()
	default:
		return ""
	}
}

// ExitCode is that of a program which has ended. As in a shell, it is 128 and the signal's number for one that was killed.
func (p *Process) ExitCode() int {
	<-p.done
	if status, known := p.cmd.ProcessState.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM, and after grace kills the whole process group. With no grace it only kills.
// It reports whether the program outlasted its grace.
func (p *Process) Stop(grace time.Duration) (outlasted bool) {
	// Once the program has ended, its children no longer lead back to it.
	var family []procfs.ProcStat
	if p.endsDaemons {
		family = p.family(map[int]bool{})
	}
	if grace > 0 && p.cmd.Process.Signal(syscall.SIGTERM) == nil {
		select {
		case <-p.done:
		case <-time.After(grace):
			outlasted = true
		}
	}
	_ = p.cmd.Process.Kill()
	if p.leash.Cut(); p.endsDaemons {
		p.killDaemons(family)
	}
	<-p.done
	return outlasted
}
