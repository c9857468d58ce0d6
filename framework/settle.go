package framework

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

const (
	// tick is how often a wait looks at the actors. The history wakes it sooner.
	tick = 5 * time.Millisecond
	// shortSilence goes on each side of a look at the work queues. longSilence is for a program that shows none.
	shortSilence = 50 * time.Millisecond
	longSilence  = 250 * time.Millisecond
	thoroughHold = 2 * time.Second
	// lagFactor turns the delays that the harness itself meets into extra silence, up to maxStretch.
	lagFactor  = 4
	maxStretch = 2 * time.Second
	// firstRetry is controller-runtime's first backoff, which doubles up to the longest that settling waits out.
	firstRetry   = 5 * time.Millisecond
	longestRetry = 5 * time.Second
)

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// hold is the least time for which a check that something does not happen is held.
func (t *trial) hold() time.Duration {
	if t.plan.options.Thorough && len(t.processes) > 0 {
		return thoroughHold
	}
	return 0
}

// watchman follows the actors through one wait, and knows when they have come to rest.
type watchman struct {
	*trial
	began time.Time
	// floor holds the revisions that watches owe even if those were heartbeats, which a step may have sent.
	floor map[string]recorder.Progress
	// active is the last moment at which anything was going on, and busy what that was.
	active time.Time
	busy   string
	// retry is when a failed request may be tried again.
	retry time.Time
	lag   time.Duration
	// idle is when the work queues were found empty during the present silence.
	idle time.Time
}

func (t *trial) watch() *watchman {
	now := time.Now()
	return &watchman{trial: t, began: now, active: now, floor: t.hub.recorder.Progress()}
}

func (w *watchman) saw(at time.Time, what string) {
	if at.After(w.active) {
		w.active, w.busy, w.idle, w.lag = at, what, time.Time{}, w.lag/2
	}
}

// look updates the watchman, and returns how long the actors have been at rest; it is negative until they are.
func (w *watchman) look(ctx context.Context) (time.Duration, error) {
	if err := w.tend(ctx); err != nil {
		return -1, err
	}
	now, calm := time.Now(), w.observeAll()
	silence, impaired := shortSilence, w.hub.tap.Impaired()
	if slices.ContainsFunc(w.worker.programs, func(p *program) bool { return p.metrics == "" }) {
		silence = longSilence - shortSilence
	}
	stretch := min(lagFactor*w.lag, maxStretch)
	due := w.active.Add(max(silence+stretch, w.subject().ReactsWithin))
	// While a fault is in force, an actor may rightly fail for ever.
	if !calm || now.Before(due) || (now.Before(w.retry) && !impaired) {
		return -1, nil
	}
	if w.idle.IsZero() {
		if busy := w.queues(ctx); busy != "" {
			w.saw(time.Now(), busy)
		} else {
			w.idle = time.Now()
		}
		return -1, nil
	}
	return now.Sub(w.idle) - shortSilence - stretch, nil
}

// observeAll returns false while a request is in flight, or a program that polls has yet to come round.
// Neither breaks the silence: the request may turn out to be a heartbeat.
func (w *watchman) observeAll() bool {
	progress, calm := w.hub.recorder.Progress(), true
	w.saw(w.restarted, "a process has just restarted")
	for kind, reached := range progress {
		w.saw(reached.At, "a "+kind+" keeps changing")
	}
	for _, s := range w.standIns {
		calm = w.observe(s.actor, progress, false) && calm
	}
	for _, p := range w.worker.programs {
		activity := p.actor.Activity()
		unwatched := slices.DeleteFunc(w.reads(p.spec), func(kind string) bool { return watches(activity, kind) })
		calm = w.observe(p.actor, progress, len(unwatched) > 0 || w.subject().ReactsWithin > 0) && calm
		for _, kind := range unwatched {
			// One list shows it the state, and the next shows that it has finished with that.
			lists := activity.Lists[kind]
			if !activity.Stalled && w.subject().ReactsWithin == 0 && (len(lists) < 2 || lists[len(lists)-2].Before(w.active)) {
				calm, w.busy = false, fmt.Sprintf("%s neither watches nor polls %s", p.spec.Name, kind)
			}
		}
	}
	return calm
}

func (w *watchman) observe(actor *tap.Actor, progress map[string]recorder.Progress, polls bool) (calm bool) {
	activity, now := actor.Activity(), time.Now()
	if activity.Stalled {
		return true
	}
	w.saw(activity.LastOther, actor.Name+" keeps making requests")
	if !polls {
		w.saw(activity.LastRead, actor.Name+" keeps reading; if it polls, declare reactsWithin")
	}
	if len(activity.Owed) > 0 {
		w.saw(now, fmt.Sprintf("%s has not resumed its watch on %s", actor.Name, activity.Owed[0]))
	}
	for _, watch := range activity.Watches {
		if !watch.Partial && watch.Delivered < max(progress[watch.Kind].Significant, w.floor[watch.Kind].Revision) {
			w.saw(now, fmt.Sprintf("%s is not reading its watch on %s", actor.Name, watch.Kind))
		}
	}
	if activity.Failures > 0 {
		backoff := min(firstRetry<<min(activity.Failures, 20), longestRetry)
		w.retry = slices.MaxFunc([]time.Time{w.retry, activity.LastFailure.Add(backoff), activity.RetryAfter.Add(shortSilence)}, time.Time.Compare)
	}
	calm = activity.Writing == 0 && (activity.Reading == 0 || polls)
	if !calm {
		w.busy = actor.Name + " has a request in flight"
	}
	return calm
}

// queues names an actor that has work queued or under way.
func (w *watchman) queues(ctx context.Context) string {
	for _, s := range w.standIns {
		if !s.Idle() && !s.actor.Activity().Stalled {
			return s.actor.Name + " is at work"
		}
	}
	for _, p := range w.worker.programs {
		if p.metrics == "" || p.actor.Activity().Stalled {
			continue
		}
		if line, err := p.queued(ctx); err != nil {
			return fmt.Sprintf("the metrics of %s cannot be read: %v", p.spec.Name, err)
		} else if line != "" {
			return fmt.Sprintf("%s reports %s", p.spec.Name, line)
		}
	}
	return ""
}

// until calls done, with how long the actors have been at rest, until that returns true.
// It fails when they are still not at rest after the settle budget and the given extra time.
func (w *watchman) until(ctx context.Context, extra time.Duration, done func(rest time.Duration) (bool, error)) error {
	// The subject may take reactsWithin to act, and as long again to show that it has finished.
	budget := w.subject().Budgets.Settle + 2*w.subject().ReactsWithin + extra
	for {
		changed := w.hub.recorder.Changed()
		rest, err := w.look(ctx)
		if err != nil {
			return err
		}
		if finished, err := done(rest); finished || err != nil {
			return err
		}
		if rest < 0 && time.Since(w.began) > budget {
			return fmt.Errorf("the subject did not settle within %s (see budgets.settle): %s", budget, w.busy)
		}
		asleep := time.Now()
		select {
		case <-changed:
		case <-time.After(tick):
			w.lag = max(w.lag, time.Since(asleep)-tick)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// settle returns once every actor has seen all that has happened and has finished with it, and no sooner than hold.
func (t *trial) settle(ctx context.Context, hold time.Duration) error {
	if _, err := t.hub.drain(ctx); err != nil || len(t.worker.programs)+len(t.standIns) == 0 {
		return err
	}
	w := t.watch()
	if !t.rested.IsZero() {
		// No step has acted since the last rest, so that silence still counts unless something has broken it.
		w.active, w.idle = t.restBegan, t.rested.Add(-shortSilence)
	}
	var revision uint64
	var settled bool
	err := w.until(ctx, hold, func(rest time.Duration) (bool, error) {
		if waited := time.Since(w.began); rest < 0 || waited < hold {
			return t.excused(waited - hold), nil
		}
		// A write that has just ended may not have reached the history, so look once more after draining.
		_, err := t.hub.drain(ctx)
		revision = t.hub.recorder.Latest()
		settled = w.observeAll() && !w.idle.IsZero()
		return settled, err
	})
	if err != nil {
		return err
	}
	t.rested, t.restBegan = time.Now(), w.active
	if !settled {
		t.rested = time.Time{}
	} else if !t.hub.tap.Impaired() {
		t.hub.recorder.Rest(history.Rest{Revision: revision, At: w.active})
		for _, p := range t.worker.programs {
			p.actor.ForgetFailures()
		}
		for _, s := range t.standIns {
			s.actor.ForgetFailures()
		}
	}
	return nil
}

// excused reports whether a wait for rest may end without it. A subject need not come to rest
// while a fault is in force, though it must once that is lifted.
func (t *trial) excused(waited time.Duration) bool {
	return t.hub.tap.Impaired() && waited > t.subject().ReactsWithin+t.subject().Budgets.Patience
}

// await reports whether done became true before the actors had been at rest for the time of patience.
func (t *trial) await(ctx context.Context, patience time.Duration, done func() (bool, error)) (found bool, err error) {
	if len(t.worker.programs)+len(t.standIns) == 0 {
		patience = 0
	}
	err = t.watch().until(ctx, patience, func(rest time.Duration) (bool, error) {
		found, err = done()
		return found || rest >= patience, err
	})
	return found, err
}
