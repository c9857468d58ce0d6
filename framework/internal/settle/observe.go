package settle

import (
	"fmt"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

const (
	// firstRetry is controller-runtime's first backoff, which doubles up to the longest that settling waits out.
	firstRetry   = 5 * time.Millisecond
	longestRetry = 5 * time.Second
)

// observe returns false while a request is in flight, or a process that polls has not listed twice.
// Neither breaks the silence: the request may turn out to be a heartbeat.
func (d *Detector) observe(snapshot Snapshot) bool {
	for _, kinds := range snapshot.Progress {
		for kind, reached := range kinds {
			d.sawChange(reached.At, "a "+kind+" keeps changing")
		}
	}
	calm := true
	for _, actor := range snapshot.Actors {
		onlyChanges := !actor.Fake && d.NeverSilent
		for cluster, activity := range actor.Links {
			if !activity.Stalled {
				d.observeWatches(actor.Name, activity, snapshot.Progress[cluster], d.floor[cluster])
				calm = (onlyChanges || d.observeRequests(actor, activity)) && calm
			}
		}
		calm = d.hasPolled(actor) && calm
	}
	return calm
}

func (d *Detector) observeWatches(name string, activity tap.Activity, progress, floor map[string]recorder.Progress) {
	if len(activity.Owed) > 0 {
		d.sawChange(time.Now(), fmt.Sprintf("%s has not resumed its watch on %s", name, activity.Owed[0]))
	}
	for _, watch := range activity.Watches {
		if !watch.Partial && watch.Delivered < max(progress[watch.Kind].Significant, floor[watch.Kind].Revision) {
			d.sawChange(time.Now(), fmt.Sprintf("%s is not reading its watch on %s", name, watch.Kind))
		}
	}
	d.sawChange(activity.LastUnrecorded, name+" keeps making requests")
}

func (d *Detector) observeRequests(actor Actor, activity tap.Activity) (calm bool) {
	if activity.Failures > 0 {
		d.retry = latest(d.retry, nextRetry(activity), activity.RetryAfter.Add(ShortSilence))
	}
	// Reads between failures are no poll, and reactsWithin would only hide the failures.
	describe := func(doing string) string {
		if retrying(activity) {
			doing = "keeps retrying a request that fails"
		}
		return actor.Name + " " + doing
	}
	polls := len(actor.Unwatched) > 0 || actor.IsCommand
	if d.saw(activity.LastOther, describe("keeps making requests")); actor.Fake {
		// The subject may take reactsWithin to act on whatever a fake has done.
		d.sawChange(activity.LastOther, describe("keeps making requests"))
	}
	if !polls {
		d.saw(activity.LastRead, describe("keeps reading; if it polls, declare reactsWithin"))
	}
	calm = activity.Writing == 0 && (activity.Reading == 0 || polls)
	if !calm {
		d.status.busy = describe("has a request in flight")
	}
	return calm
}

// hasPolled requires two lists of each kind that is not watched: one shows the actor the state, and the next shows that it has finished with that.
func (d *Detector) hasPolled(actor Actor) bool {
	for kind, lists := range actor.Unwatched {
		if actor.anyLink(func(link tap.Activity) bool { return link.Stalled }) || (len(lists) >= 2 && !lists[len(lists)-2].Before(d.active)) {
			continue
		}
		// One that fails on every pass never gets there either, and has been named for that.
		if !actor.anyLink(retrying) {
			d.status.busy = fmt.Sprintf("%s neither watches nor polls %s", actor.Name, kind)
		}
		return false
	}
	return true
}

func nextRetry(activity tap.Activity) time.Time {
	return activity.LastFailure.Add(backoff(activity.Failures, longestRetry))
}

func retrying(activity tap.Activity) bool {
	return activity.Failures >= tap.RepeatedFailures && time.Since(nextRetry(activity)) < longSilence
}
