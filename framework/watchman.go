package framework

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	// shortSilence goes on each side of a look at the work queues. longSilence is for a program that shows
	// none, and blindSilence for one that bypasses the tap, of which only the writes can be seen.
	shortSilence = 50 * time.Millisecond
	longSilence  = 250 * time.Millisecond
	blindSilence = time.Second
	// lagFactor turns the delays that the harness itself meets into extra silence, up to maxStretch.
	lagFactor  = 4
	maxStretch = 2 * time.Second
	// firstRetry is controller-runtime's first backoff, which doubles up to the longest that settling waits out.
	firstRetry   = 5 * time.Millisecond
	longestRetry = 5 * time.Second
	// repeatedFailures is how many failures it takes before they, and not a lost race, explain a busy actor.
	repeatedFailures = 3
)

// watchman follows a stage's actors, and knows when they have come to rest. Cells that run
// at once share it, so none is judged while the subject is busy with another.
type watchman struct {
	*stage

	mu sync.Mutex
	// floor holds the revisions that watches owe even if those were heartbeats, which a step may have sent.
	floor map[*site]map[string]recorder.Progress
	// active is the last moment at which anything was going on.
	active time.Time
	// retry is when a failed request may be tried again.
	retry time.Time
	lag   time.Duration
	// idle is when the work queues were found empty during the present silence, and scraped when they were last read.
	idle, scraped time.Time
	looked        time.Time
	sight
}

// sight is what the watchman last found.
type sight struct {
	// rest is how long the actors have been at rest. It is negative while they are not, and busy says why.
	rest time.Duration
	busy string
	// settled is the last moment at which they were known to be at rest, and silentFrom when that silence began.
	settled, silentFrom time.Time
	// stretch is what the machine's load adds to each side of a silence.
	stretch time.Duration
	// stirred is when a step last acted.
	stirred time.Time
	err     error
}

// stir begins a new silence.
func (w *watchman) stir() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stirred, w.looked, w.floor = time.Now(), time.Time{}, map[*site]map[string]recorder.Progress{}
	w.saw(w.stirred, "a step has just acted")
	for _, site := range w.worker.allSites() {
		w.floor[site] = site.recorder.Progress()
	}
}

func (w *watchman) saw(at time.Time, what string) {
	if at.After(w.active) {
		w.active, w.busy, w.idle, w.lag = at, what, time.Time{}, w.lag/2
	}
}

// look returns the present state. The caller was woken later than it asked to be by lag.
func (w *watchman) look(ctx context.Context, lag time.Duration) sight {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lag = max(w.lag, lag)
	if len(w.trials) > 1 && time.Since(w.looked) < tick {
		return w.sight
	}
	now := time.Now()
	if w.rest, w.err = w.measure(ctx); w.rest >= 0 {
		// A write that has just ended may not have reached the history, so look once more after draining.
		if w.err = w.drain(ctx); w.observeAll() && !w.idle.IsZero() {
			w.settled, w.silentFrom = now, w.active
		} else {
			w.rest = -1
		}
	}
	w.looked = time.Now()
	return w.sight
}

func (w *watchman) measure(ctx context.Context) (time.Duration, error) {
	restarted, err := w.tend(ctx)
	if restarted {
		w.saw(time.Now(), "a process has just restarted")
	}
	if err != nil {
		return -1, err
	}
	now, calm, silence := time.Now(), w.observeAll(), shortSilence
	if w.untapped() {
		silence = blindSilence
	} else if slices.ContainsFunc(w.worker.running(), func(p *program) bool { return p.metrics == "" }) {
		silence = longSilence - shortSilence
	}
	w.stretch = min(lagFactor*w.lag, maxStretch)
	due := w.active.Add(max(silence+w.stretch, w.reactsWithin()))
	// While a fault is in force, an actor may rightly fail for ever.
	if !calm || now.Before(due) || (now.Before(w.retry) && !w.impaired()) {
		return -1, nil
	}
	if !w.idle.IsZero() {
		return now.Sub(w.idle) - shortSilence - w.stretch, nil
	}
	if time.Since(w.scraped) < shortSilence {
		return -1, nil
	}
	busy := w.queues(ctx)
	switch w.scraped = time.Now(); {
	case busy == "":
		w.idle = w.scraped
	case w.reactsWithin() > 0:
		// A subject on a timer is often at work. Its queue only has to be empty once, to show that it has come round.
		w.busy = busy
	default:
		w.saw(w.scraped, busy)
	}
	return -1, nil
}

// reactsWithin is the subject's, while any of it is running.
func (s *stage) reactsWithin() time.Duration {
	if len(s.worker.running()) == 0 {
		return 0
	}
	return s.subject().ReactsWithin
}

// observeAll returns false while a request is in flight, or a program that polls has yet to come round.
// Neither breaks the silence: the request may turn out to be a heartbeat.
func (w *watchman) observeAll() bool {
	calm, progress := true, map[*site]map[string]recorder.Progress{}
	for _, site := range w.worker.allSites() {
		progress[site] = site.recorder.Progress()
		for kind, reached := range progress[site] {
			w.saw(reached.At, "a "+kind+" keeps changing")
		}
	}
	for _, fake := range w.fakesRunning() {
		for _, link := range fake.links {
			calm = w.observe(link, progress[link.site], false, false) && calm
		}
	}
	timed := w.reactsWithin() > 0
	for _, p := range w.worker.running() {
		unwatched := p.unwatched(w.Case)
		for _, link := range p.links {
			calm = w.observe(link, progress[link.site], len(unwatched) > 0, timed) && calm
		}
		for kind, lists := range unwatched {
			// One list shows it the state, and the next shows that it has finished with that.
			if !timed && !p.links.stalled() && (len(lists) < 2 || lists[len(lists)-2].Before(w.active)) {
				calm = false
				// One that fails on every pass never comes round either, and has been named for that.
				if !slices.ContainsFunc(p.links, func(link link) bool { return retrying(link.Activity()) }) {
					w.busy = fmt.Sprintf("%s neither watches nor polls %s", p.spec.Name, kind)
				}
			}
		}
	}
	return calm
}

// observe takes from an actor on a timer only what changes something, since it may repeat any request for ever.
func (w *watchman) observe(link link, progress map[string]recorder.Progress, polls, timed bool) (calm bool) {
	activity, now := link.Activity(), time.Now()
	if activity.Stalled {
		return true
	}
	if len(activity.Owed) > 0 {
		w.saw(now, fmt.Sprintf("%s has not resumed its watch on %s", link.Name, activity.Owed[0]))
	}
	for _, watch := range activity.Watches {
		if !watch.Partial && watch.Delivered < max(progress[watch.Kind].Significant, w.floor[link.site][watch.Kind].Revision) {
			w.saw(now, fmt.Sprintf("%s is not reading its watch on %s", link.Name, watch.Kind))
		}
	}
	w.saw(activity.LastUnrecorded, link.Name+" keeps making requests")
	if timed {
		return true
	}
	if activity.Failures > 0 {
		w.retry = slices.MaxFunc([]time.Time{w.retry, nextRetry(activity), activity.RetryAfter.Add(shortSilence)}, time.Time.Compare)
	}
	// Reads between failures are no poll, and reactsWithin would only hide the failures.
	describe := func(doing string) string {
		if retrying(activity) {
			doing = "keeps retrying a request that fails"
		}
		return link.Name + " " + doing
	}
	w.saw(activity.LastOther, describe("keeps making requests"))
	if !polls {
		w.saw(activity.LastRead, describe("keeps reading; if it polls, declare reactsWithin"))
	}
	calm = activity.Writing == 0 && (activity.Reading == 0 || polls)
	if !calm {
		w.busy = describe("has a request in flight")
	}
	return calm
}

func nextRetry(activity tap.Activity) time.Time {
	return activity.LastFailure.Add(min(firstRetry<<min(activity.Failures, 20), longestRetry))
}

func retrying(activity tap.Activity) bool {
	return activity.Failures >= repeatedFailures && time.Since(nextRetry(activity)) < longSilence
}

// queues names an actor that has work queued or under way.
func (w *watchman) queues(ctx context.Context) string {
	for _, fake := range w.fakesRunning() {
		if !fake.Idle() && !fake.links.stalled() {
			return fake.links[0].Name + " is at work"
		}
	}
	for _, p := range w.worker.running() {
		if p.metrics == "" || p.links.stalled() {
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

// unwatched returns each kind that the program has to follow and does not watch, with when its last lists began.
func (p *program) unwatched(c *Case) map[string][]time.Time {
	unwatched := map[string][]time.Time{}
	for _, role := range p.spec.Roles {
		for _, kind := range c.contract.Role(role).Reads {
			i := slices.IndexFunc(p.links, func(link link) bool {
				return link.site.place != matrix.OnMember && link.site.has(c.contract.Kind(kind))
			})
			if len(p.links) == 0 {
				continue
			}
			if activity := p.links[max(i, 0)].Activity(); !slices.ContainsFunc(activity.Watches, func(watch tap.Watch) bool { return watch.Kind == kind }) {
				unwatched[kind] = activity.Lists[kind]
			}
		}
	}
	return unwatched
}
