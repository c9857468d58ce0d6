package process

import (
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// strangerMemory is short, because a process of the family may get the id of one that has ended.
const strangerMemory = time.Second

// strangers remembers the processes that are not of a program's family, and so never will be.
// Reading all of them at each sample would take more CPU than the rest of the harness does.
type strangers struct {
	mu    sync.Mutex
	ids   map[int]bool
	since time.Time
}

// family returns the program's process group and all their descendants. It skips the given strangers, and adds
// those that it finds. It needs Linux, and elsewhere returns none.
func (p *Process) family(strangers map[int]bool) (family []procfs.ProcStat) {
	all, _ := procfs.AllProcs()
	children := map[int][]procfs.ProcStat{}
	for _, proc := range all {
		if strangers[proc.PID] {
			continue
		}
		if stat, err := proc.Stat(); err == nil && stat.PGRP == p.cmd.Process.Pid {
			family = append(family, stat)
		} else if err == nil {
			children[stat.PPID], strangers[stat.PID] = append(children[stat.PPID], stat), true
		}
	}
	for i := 0; i < len(family); i++ {
		delete(strangers, family[i].PID)
		family = append(family, children[family[i].PID]...)
	}
	return family
}

// CPU is the time for which the program and its descendants have run, or have waited for a core. On a busy machine the
// second is most of it. It is zero where there is no Linux to ask.
func (p *Process) CPU() (total time.Duration) {
	const tick = 10 * time.Millisecond
	p.strangers.mu.Lock()
	defer p.strangers.mu.Unlock()
	if time.Since(p.strangers.since) > strangerMemory {
		p.strangers.ids, p.strangers.since = map[int]bool{}, time.Now()
	}
	for _, stat := range p.family(p.strangers.ids) {
		total += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
		threads, _ := procfs.AllThreads(stat.PID)
		for _, thread := range threads {
			scheduled, _ := thread.Schedstat()
			total += time.Duration(scheduled.WaitingNanoseconds) //nolint:gosec // As above.
		}
	}
	return total
}

// killDaemons kills each process that has the leash's marker, or that was of the family a moment ago.
func (p *Process) killDaemons(family []procfs.ProcStat) {
	all, _ := procfs.AllProcs()
	for _, proc := range all {
		environment, _ := proc.Environ()
		if slices.Contains(environment, p.leash.marker()+"=1") || slices.ContainsFunc(family, func(known procfs.ProcStat) bool {
			if known.PID != proc.PID {
				return false
			}
			// Another process may have got the id since.
			now, err := proc.Stat()
			return err == nil && now.Starttime == known.Starttime
		}) {
			_ = syscall.Kill(proc.PID, syscall.SIGKILL)
		}
	}
}
