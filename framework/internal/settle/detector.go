package settle

import (
	"context"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/recorder"
)

const (
	// Tick is how often a wait looks at the actors. A new version wakes it sooner.
	Tick = 5 * time.Millisecond
	// ShortSilence goes on each side of a look at the work queues. longSilence is for a process that shows
	// none, and BlindSilence for one that bypasses the tap, of which only the writes can be seen.
	ShortSilence = 50 * time.Millisecond
	longSilence  = 250 * time.Millisecond
	BlindSilence = time.Second
	// lagFactor turns the delays that the harness itself meets into extra silence, up to maxStretch.
	lagFactor  = 4
	maxStretch = 2 * time.Second
)

// Options are the times and the company of one batch.
type Options struct {
	// Budget is how long the actors may stay busy.
	Budget time.Duration
	// Patience and ReactsWithin are the subject's.
	Patience, ReactsWithin time.Duration
	// Cells is how many share the detector.
	Cells int
	// Collected is true if a garbage collector runs, which is worth waiting for even with no actor.
	Collected bool
}

// Detector follows the actors of a batch, and knows when they have come to rest. Cells that run
// at once share it, so none is judged while the subject is busy with another.
type Detector struct {
	Options
	source Source

	mu sync.Mutex
	// floor holds the revisions that watches owe even if those were heartbeats, which a step may have sent.
	floor map[string]map[string]recorder.Progress
	// active is the last moment at which anything was going on.
	active time.Time
	// retry is when a failed request may be tried again.
	retry time.Time
	lag   time.Duration
	// idle is when the work queues were found empty during the present silence, and scraped when they were last read.
	idle, scraped time.Time
	looked        time.Time
	status        Status
}

// Status is what the detector last found.
type Status struct {
	// Rest is how long the actors have been at rest. It is negative while they are not, and busy says why.
	Rest time.Duration
	busy string
	// settled is the last moment at which they were known to be at rest, and silentFrom when that silence began.
	settled, silentFrom time.Time
	// stretch is what the machine's load adds to each side of a silence.
	stretch time.Duration
	// lastProgress is when a step last acted, or a measurement last came nearer to its count.
	lastProgress time.Time
	err          error
}

// New returns a detector. Call Restart before the first wait.
func New(source Source, options Options) *Detector {
	return &Detector{Options: options, source: source}
}

// Restart begins a new silence, because a step has acted.
func (d *Detector) Restart() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.lastProgress, d.looked, d.floor = time.Now(), time.Time{}, d.source.Snapshot().Progress
	d.saw(d.status.lastProgress, "a step has just acted")
}

// Progressed starts the budget again without breaking the silence.
func (d *Detector) Progressed() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.lastProgress = time.Now()
}

func (d *Detector) saw(at time.Time, what string) {
	if at.After(d.active) {
		d.active, d.status.busy, d.idle, d.lag = at, what, time.Time{}, d.lag/2
	}
}

// look returns the present state. The caller was woken later than it asked to be by lag.
func (d *Detector) look(ctx context.Context, lag time.Duration) Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lag = max(d.lag, lag)
	if d.Cells > 1 && time.Since(d.looked) < Tick {
		return d.status
	}
	now, status := time.Now(), &d.status
	if status.Rest, status.err = d.measure(ctx); status.Rest >= 0 {
		// A write that has just ended may not have reached the history, so look once more after draining.
		if status.err = d.source.Drain(ctx); d.observe(d.source.Snapshot()) && !d.idle.IsZero() {
			status.settled, status.silentFrom = now, d.active
		} else {
			status.Rest = -1
		}
	}
	d.looked = time.Now()
	return *status
}

func (d *Detector) measure(ctx context.Context) (time.Duration, error) {
	restarted, err := d.source.RestartCrashed(ctx)
	if restarted {
		d.saw(time.Now(), "a process has just restarted")
	}
	if err != nil {
		return -1, err
	}
	now, snapshot := time.Now(), d.source.Snapshot()
	calm := d.observe(snapshot)
	d.status.stretch = min(lagFactor*d.lag, maxStretch)
	due := d.active.Add(max(silenceFor(snapshot)+d.status.stretch, d.reactsWithin(snapshot)))
	// While a fault is in force, an actor may rightly fail for ever.
	if !calm || now.Before(due) || (now.Before(d.retry) && !snapshot.FaultActive) {
		return -1, nil
	}
	if !d.idle.IsZero() {
		return now.Sub(d.idle) - ShortSilence - d.status.stretch, nil
	}
	if time.Since(d.scraped) < ShortSilence {
		return -1, nil
	}
	busy := d.source.Busy(ctx)
	switch d.scraped = time.Now(); {
	case busy == "":
		d.idle = d.scraped
	case d.reactsWithin(snapshot) > 0:
		// A subject on a timer is often at work. Its queue only has to be empty once, to show that it has come round.
		d.status.busy = busy
	default:
		d.saw(d.scraped, busy)
	}
	return -1, nil
}

// silenceFor returns the silence that has to come before the look at the work queues.
func silenceFor(snapshot Snapshot) time.Duration {
	silence := ShortSilence
	for _, actor := range snapshot.Actors {
		if len(actor.Links) == 0 {
			return BlindSilence
		} else if !actor.Fake && !actor.HasMetrics {
			silence = longSilence - ShortSilence
		}
	}
	return silence
}

// reactsWithin is the subject's, while any of it is running.
func (d *Detector) reactsWithin(snapshot Snapshot) time.Duration {
	if !snapshot.hasProcess() {
		return 0
	}
	return d.ReactsWithin
}
