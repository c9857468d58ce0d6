package framework

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// standIn is a fake that plays a role for one cell.
type standIn struct {
	fakes.Fake
	role  string
	links links
	log   *process.Log
	stop  context.CancelFunc
}

func textLogger(out io.Writer) logr.Logger {
	return logr.FromSlogHandler(slog.NewTextHandler(out, nil))
}

func (s *stage) fakesRunning() []*standIn {
	s.worker.mu.Lock()
	defer s.worker.mu.Unlock()
	return slices.Clone(s.standIns)
}

func (s *stage) startFakes(ctx context.Context, homes func(runsOn string) []*site) error {
	for _, role := range slices.Sorted(maps.Keys(s.fakes)) {
		for _, home := range homes(s.contract.Role(role).Cluster) {
			if err := s.startFake(ctx, role, home); err != nil {
				return fmt.Errorf("start the fake %s: %w", role, err)
			}
		}
	}
	return nil
}

func (s *stage) startFake(ctx context.Context, role string, home *site) (err error) {
	hub := s.worker.site(matrix.Hub)
	fake := &standIn{role: role, links: join(history.FakeName(role), home, hub), log: &process.Log{}}
	access := Access{Hub: fake.links.on(hub).Config()}
	if home != hub || s.contract.Role(role).Cluster != matrix.OnMember {
		access.Home, access.HomeName = fake.links[0].Config(), home.memberName()
	}
	if s.cell.Needs.NewClusters {
		access.NewCluster = s.newCluster
	}
	log := textLogger(s.plan.options.Debugger.stream(history.FakeName(role), fake.log))
	// Only dismissing ends a fake, so that an interrupt finds the cell in one piece.
	lifetime, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), log))
	if fake.Fake, err = s.fakes[role](lifetime, access); err != nil {
		stop()
		fake.links.leave()
		return err
	}
	s.worker.mu.Lock()
	defer s.worker.mu.Unlock()
	fake.stop, s.standIns = stop, append(s.standIns, fake)
	return nil
}

func (s *stage) dismiss(chosen func(*standIn) bool) {
	leaving := slices.DeleteFunc(s.fakesRunning(), func(fake *standIn) bool { return !chosen(fake) })
	for _, fake := range leaving {
		fake.stop()
	}
	for _, fake := range leaving {
		<-fake.Done()
		fake.links.leave()
	}
	s.worker.mu.Lock()
	defer s.worker.mu.Unlock()
	s.standIns = slices.DeleteFunc(s.standIns, func(fake *standIn) bool { return slices.Contains(leaving, fake) })
}

// dismissFakes also removes the clusters that they have built.
func (s *stage) dismissFakes() (err error) {
	s.dismiss(func(*standIn) bool { return true })
	for _, site := range s.worker.allSites() {
		if site.place == matrix.OnMember {
			err = errors.Join(err, s.removeCluster(site))
		}
	}
	return err
}

// tell waits like any other step, because a fake may first need something from the subject.
func (t *trial) tell(ctx context.Context, step matrix.Step) error {
	command, err := t.parseMessage(step)
	if err != nil {
		return err
	}
	detail := step.Tell.Do
	if len(step.Tell.With) > 0 {
		detail += " " + match.Show(step.Tell.With)
	}
	t.note("tells", step.Tell.Role, detail)
	running := t.stage.fakesRunning()
	i := slices.IndexFunc(running, func(fake *standIn) bool { return fake.role == step.Tell.Role })
	if i < 0 {
		return fmt.Errorf("no fake %s is running", step.Tell.Role)
	}
	commandCtx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	var commandErr error
	go func() {
		defer close(finished)
		commandErr = command(commandCtx, running[i].Fake)
	}()
	patience, began := t.subject().Budgets.Patience, time.Now()
	if step.Optional {
		patience = 0
	}
	_, err = t.await(ctx, step, patience, func() (bool, error) {
		select {
		case <-finished:
			return true, nil
		default:
			return step.Optional && t.stage.excused(time.Since(began)), nil
		}
	})
	cancel()
	<-finished
	if err == nil && !step.Optional {
		err = commandErr
	}
	if err != nil {
		return err
	}
	return t.advance(ctx, nil)
}
