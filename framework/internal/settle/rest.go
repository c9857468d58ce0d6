package settle

import (
	"context"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// look returns the present state. The caller was woken later than it asked to be by lag.
func (d *Detector) look(ctx context.Context, lag time.Duration) Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lag = max(d.lag, lag)
	if d.Cells > 1 && time.Since(d.looked) < Tick*time.Duration(min(d.Cells/2, 4)) {
		return d.status
	}
	now, status := time.Now(), &d.status
	if status.Rest, status.err = d.measure(ctx); status.Rest >= 0 {
		// A write that has just ended may not have reached the history, so look once more after draining.
		status.err = d.source.Drain(ctx)
		if calm := d.observe(d.source.Snapshot()); !d.restFrom.IsZero() || (calm && !d.idle.IsZero()) {
			status.silence = record.Silence{From: d.silentFrom(), Until: now}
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
		d.sawChange(time.Now(), "a process has just restarted")
	}
	if err != nil {
		return -1, err
	}
	now, snapshot := time.Now(), d.source.Snapshot()
	calm := d.observe(snapshot)
	if !d.restFrom.IsZero() {
		return now.Sub(d.restFrom), nil
	}
	d.status.stretch = min(lagFactor*d.lag, maxStretch)
	due, timed := d.active.Add(silenceFor(snapshot)+d.status.stretch), d.ReactsWithin > 0 && snapshot.hasProcess()
	if timed {
		due = latest(due, d.changed.Add(max(d.ReactsWithin, d.Window)))
	}
	// While a fault is in force, an actor may rightly fail for ever.
	if !calm || now.Before(due) || (now.Before(d.retry) && !snapshot.FaultActive) {
		return -1, nil
	}
	rest := d.afterQueues(ctx, now)
	if d.quiet = d.quiet || rest >= 0; rest < 0 {
		return -1, nil
	}
	if d.backingOff = now.Before(d.refusalsWaitedOut(snapshot)); d.backingOff {
		d.status.busy = "a process may be backing off after a refused request"
		return -1, nil
	}
	if timed {
		d.restFrom = now
		return 0, nil
	}
	if now.Sub(d.silentFrom()) < d.Window {
		return -1, nil
	}
	return rest, nil
}

// afterQueues returns how far the second part of the silence, which follows a look at the work queues, is past its end.
func (d *Detector) afterQueues(ctx context.Context, now time.Time) time.Duration {
	if !d.idle.IsZero() {
		rest := now.Sub(d.idle) - ShortSilence - d.status.stretch
		if d.NeverSilent {
			return rest
		}
		from := d.silentFrom()
		user, known := d.cpu.busy(d.source, now)
		if user != "" {
			if d.status.busy = user + " is using the CPU"; d.quiet && d.ReactsWithin == 0 {
				d.keepSilence(from, now)
			}
		}
		if user != "" || !known {
			return -1
		}
		return rest
	}
	if time.Since(d.scraped) < ShortSilence {
		return -1
	}
	busy := d.source.Busy(ctx)
	switch d.scraped = time.Now(); {
	case busy == "":
		d.idle = d.scraped
		d.cpu.start(d.source, d.idle)
	case d.NeverSilent:
		// Such a subject is often at work. Its queue only has to be empty once, to show that it has come round.
		d.status.busy = busy
	default:
		d.saw(d.scraped, busy)
	}
	return -1
}

// refusalsWaitedOut is when each process that may be backing off will have had as long as an eventually would give it.
func (d *Detector) refusalsWaitedOut(snapshot Snapshot) (at time.Time) {
	if d.tearingDown || snapshot.FaultActive {
		return at
	}
	for _, actor := range snapshot.Actors {
		for _, link := range actor.Links {
			if !actor.Fake && !link.LastRefusal.IsZero() {
				at = latest(at, link.LastRefusal.Add(d.Patience+ShortSilence))
			}
		}
	}
	return at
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
