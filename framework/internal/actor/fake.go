package actor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"

	"github.com/go-logr/logr"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// runningFake is a fake that plays a role for one cell.
type runningFake struct {
	fakes.Fake
	role  string
	links links
	log   *process.Log
	stop  context.CancelFunc
}

func textLogger(out io.Writer) logr.Logger {
	return logr.FromSlogHandler(slog.NewTextHandler(out, nil))
}

func (s *Set) fakesRunning() []*runningFake {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.fakes)
}

func (s *Set) startFakes(ctx context.Context, homes func(runsOn string) []*testbed.Cluster) error {
	for _, role := range slices.Sorted(maps.Keys(s.current.Fakes)) {
		for _, home := range homes(s.current.Contract.Role(role).Cluster) {
			if err := s.startFake(ctx, role, home); err != nil {
				return fmt.Errorf("start the fake %s: %w", role, err)
			}
		}
	}
	return nil
}

func (s *Set) startFake(ctx context.Context, role string, home *testbed.Cluster) (err error) {
	hub := s.bed.Cluster(matrix.Hub)
	fake := &runningFake{role: role, links: join(history.FakeName(role), home, hub), log: &process.Log{}}
	access := contract.Access{Hub: fake.links.on(hub).Config(), HubHasControllers: hub.HasControllers}
	if home != hub || s.current.Contract.Role(role).Cluster != matrix.OnMember {
		access.Home, access.HomeName = fake.links[0].Config(), home.MemberName()
	}
	if s.current.Cell.Needs.NewClusters {
		access.NewCluster = s.newCluster
	}
	log := textLogger(debug.Stream(s.current.Plan.Debugger, history.FakeName(role), fake.log))
	// Only stopFakes ends a fake, so that an interrupt finds the cell in one piece.
	lifetime, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), log))
	if fake.Fake, err = s.current.Fakes[role](lifetime, access); err != nil {
		stop()
		fake.links.leave()
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	fake.stop, s.fakes = stop, append(s.fakes, fake)
	return nil
}

func (s *Set) stopFakes(chosen func(*runningFake) bool) {
	leaving := slices.DeleteFunc(s.fakesRunning(), func(fake *runningFake) bool { return !chosen(fake) })
	for _, fake := range leaving {
		fake.stop()
	}
	for _, fake := range leaving {
		<-fake.Done()
		fake.links.leave()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fakes = slices.DeleteFunc(s.fakes, func(fake *runningFake) bool { return slices.Contains(leaving, fake) })
}

// fakeError returns that of a fake whose own rules have failed. What it then left undone is not the subject's fault.
func (s *Set) fakeError() error {
	for _, running := range s.fakesRunning() {
		if fake, canFail := running.Fake.(interface{ Err() error }); canFail && fake.Err() != nil {
			return fmt.Errorf("the fake %s failed %w", running.role, fake.Err())
		}
	}
	return nil
}

// StopFakes also removes the clusters that they have built, and ends the commands that steps have started.
func (s *Set) StopFakes() (err error) {
	err = s.stop(0, func(p *program) bool { return p.isCommand })
	s.stopFakes(func(*runningFake) bool { return true })
	for _, cluster := range s.bed.All() {
		if cluster.Built() {
			err = errors.Join(err, s.removeCluster(cluster))
		}
	}
	return err
}

// Fake returns the running fake of a role, or nil.
func (s *Set) Fake(role string) fakes.Fake {
	for _, fake := range s.fakesRunning() {
		if fake.role == role {
			return fake.Fake
		}
	}
	return nil
}
