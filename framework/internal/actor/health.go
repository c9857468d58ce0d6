package actor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// Exits returns the state of each process that has exited, has panicked or cannot be observed.
func (s *Set) Exits() []record.Process {
	troubled := s.troubled(everyProgram)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Concat(s.departed, troubled)
}

func (s *Set) troubled(chosen func(*program) bool) (all []record.Process) {
	for _, p := range s.running() {
		if !chosen(p) {
			continue
		}
		exit, log := p.exit(), p.output()
		state := record.Process{Name: p.spec.Name, Exit: exit, Panics: log.Panics()}
		if exit != "" {
			state.Tail, state.MachineFault = log.Tail(), machineFault(log)
		}
		if p.blind != nil && p.blind() != nil {
			state.Unknown = p.blind().Error()
		}
		if state.Exit != "" || state.Unknown != "" || len(state.Panics) > 0 {
			all = append(all, state)
		}
	}
	return all
}

// ForgetExits empties the logs, and lets the next wait start each program that has ended, since only it may release its finalizers.
func (s *Set) ForgetExits() {
	for _, p := range s.running() {
		if p.log.Cut() {
			s.current.Plan.Observed.Remark(fmt.Sprintf("Process %s flooded its log, of which only the end is kept.", p.spec.Name))
		}
		if strings.Contains(p.log.String(), "Traceback (most recent call last)") {
			s.current.Plan.Observed.Remark(fmt.Sprintf("Process %s logged a Python traceback.", p.spec.Name))
		}
		if p.log.Reset(); p.exit() != "" {
			p.crashed.Store(true)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.departed = nil
}

// Logs returns each actor's output by the name of its file.
func (s *Set) Logs() map[string]string {
	where := func(home *testbed.Cluster) string {
		if home.Place == matrix.Hub {
			return ""
		}
		return "-on-" + home.MemberName()
	}
	logs := map[string]string{}
	for _, p := range s.running() {
		logs["process-"+p.spec.Name+where(p.home)+".log"] = p.output().String()
	}
	for _, fake := range s.fakesRunning() {
		logs["fake-"+fake.role+where(fake.links[0].cluster)+".log"] = fake.log.String()
	}
	return logs
}
