package runner

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/reports"
)

// progressPeriod is how long anything may take in silence.
const progressPeriod = 10 * time.Second

// doing sets what a progress report says of the batch.
func (b *batch) doing(what string) {
	b.describe.Store(ptr.To(func() string { return what }))
}

// playing makes progress reports name a step under way, and what keeps the actors from rest.
func (b *batch) playing() {
	b.describe.Store(ptr.To(func() string {
		for _, c := range b.cells {
			if step := c.run.Current(); step != nil {
				return fmt.Sprintf("at %s (%s): %s", step.Name, step.Position, cmp.Or(b.detector.Reason(), "waiting"))
			}
		}
		return "ending"
	}))
}

// showProgress reports on the batch until the function that it returns is called.
func (b *batch) showProgress() (stop func()) {
	began, ticker, stopped := time.Now(), time.NewTicker(progressPeriod), make(chan struct{})
	b.doing("starting")
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for {
			select {
			case <-ticker.C:
				if b.first.Plan.Debugger == nil {
					say(b.first.Plan, "%s has taken %s so far, and is %s", b.first.ID, time.Since(began).Round(time.Second), (*b.describe.Load())())
				}
			case <-stopped:
				return
			}
		}
	})
	return func() { ticker.Stop(); close(stopped); reporting.Wait() }
}

// progressMu keeps workers from writing at once, as Options.Progress may be any writer.
var progressMu sync.Mutex

func say(p *plan.Plan, format string, arguments ...any) {
	if p.Progress != nil {
		progressMu.Lock()
		defer progressMu.Unlock()
		_, _ = fmt.Fprintln(p.Progress, reports.Printable(p.Scrub(fmt.Sprintf(format, arguments...))))
	}
}
