package runner

import (
	"sync"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
)

func TestAnIdleWorkerStaysOnlyWhileTheSweepMayDeriveMore(t *testing.T) {
	for _, faults := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			g, only := NewWithT(t), &plan.Case{Contract: &contract.Contract{}}
			pool := &Pool{
				plan: &plan.Plan{Options: plan.Options{Faults: faults}}, interrupted: func() error { return nil },
				busyWith: map[*contract.Contract]int{}, waiting: [][]*cell{firstRuns(only)}, closed: true,
			}
			pool.changed = sync.NewCond(&pool.mu)
			g.Expect(pool.next(nil, false)).To(HaveLen(1))

			second := make(chan []*cell, 1)
			go func() { second <- pool.next(nil, false) }()
			synctest.Wait()
			if !faults {
				g.Expect(second).To(Receive(BeNil()))
				return
			}
			g.Expect(second).NotTo(Receive())
			pool.update(func() { pool.waiting = append(pool.waiting, firstRuns(only)) })
			g.Expect(<-second).To(HaveLen(1))

			go func() { second <- pool.next(only.Contract, false) }()
			g.Expect(pool.next(only.Contract, false)).To(BeNil())
			g.Expect(<-second).To(BeNil())
		})
	}
}
