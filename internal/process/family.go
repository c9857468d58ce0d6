package process

import (
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// family returns the program's process group and all their descendants. It needs Linux, and elsewhere returns none.
func (p *Process) family() (family []procfs.ProcStat) {
	all, _ := procfs.AllProcs()
	children := map[int][]procfs.ProcStat{}
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil && stat.PGRP == p.cmd.Process.Pid {
			family = append(family, stat)
		} else if err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i].PID]...)
	}
	return family
}

// CPU is the time for which the program and its descendants have run, or have waited for a core. On a busy machine the
// second is most of it. It is zero where there is no Linux to ask.
func (p *Process) CPU() (total time.Duration) {
	const tick = 10 * time.Millisecond
	for _, stat := range p.family() {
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
