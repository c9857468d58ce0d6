package actor

import (
	"context"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Command is one run of a process that steps start.
type Command struct{ *program }

// RunCommand starts a process with further arguments. It runs until it ends, or until StopFakes.
func (s *Set) RunCommand(ctx context.Context, spec *matrix.Process, arguments []string) (*Command, error) {
	p, err := s.launch(ctx, spec, s.bed.Cluster(s.current.HomesOf(spec)[0]), nil, arguments...)
	return &Command{p}, err
}

// Name is that of its process.
func (c *Command) Name() string { return c.spec.Name }

// Ended reports whether it has.
func (c *Command) Ended() bool { return c.ended() != "" }

// Result returns how it has ended, and what it has printed.
func (c *Command) Result() *record.Command {
	if !c.Ended() {
		return &record.Command{ExitCode: -1, Output: c.log.String()}
	}
	return &record.Command{Ended: true, ExitCode: c.exitCode(), Output: c.log.String()}
}
