package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// promptly is how soon a reaction follows its cause, on a machine that is not overloaded.
const promptly = 50 * time.Millisecond

// lateInSteps looks for a write that broke a holds or a never soon after its end, and that the next steps do not explain.
func (j *judgement) lateInSteps() time.Duration {
	steps := j.record.Steps
	for i, step := range steps[:len(steps)-len(afterLastAction(steps))] {
		if j.Probed || (step.Holds == nil && step.Never == nil) || step.Expectation().Metric != "" || step.Ended.Rested == 0 {
			continue
		}
		cluster := matrix.MembersFor(step.Cluster)
		// A write that comes after the next rest ends a silence, and is measured for that.
		until := j.lastRevision(step)
		if n := slices.IndexFunc(steps[i+1:], func(later record.Step) bool {
			return later.Ended.Rested > 0 && later.Ended.Revisions[cluster] > step.Until
		}); n >= 0 {
			until = steps[i+1+n].Ended.Revisions[cluster]
		}
		expectation, broken, err := j.seek(step, step.Until, until, false)
		versions := j.record.Clusters[cluster].Versions
		n := slices.IndexFunc(versions, func(version history.Version) bool { return version.Revision == expectation.At })
		if !broken || err != nil || n < 0 {
			continue
		}
		write := versions[n]
		touched := slices.ContainsFunc(versions[:n], func(other history.Version) bool {
			return other.Revision > step.Until && other.Object.GetUID() == write.Object.GetUID() && !j.isSubject(other.Author)
		})
		if j.isSubject(write.Author) && !touched && !j.excused(write.Sent) && !j.isPrompt(write.Sent, j.record.Clusters, step.Ended.At) {
			return j.late(fmt.Sprintf("%s broke %s with a write to %s", write.Author, step.Name, write.Name()), write.Sent.Sub(step.Ended.At)+step.Ended.Rested)
		}
	}
	return 0
}

// lateAfterSetback looks for a write that followed a restart or a refusal, after a longer silence than the cell's rests.
// That may be the cost of starting or a backoff, so only this cell has to wait longer.
func (j *judgement) lateAfterSetback() time.Duration {
	for _, setback := range []struct {
		name    string
		ignored func(record.Silence, time.Time) bool
	}{
		{"was restarted", func(_ record.Silence, write time.Time) bool {
			return !slices.ContainsFunc(j.excuses, func(e excuse) bool { return e.onlyRestart && e.covers(write) })
		}},
		{"may have been backing off", func(silence record.Silence, write time.Time) bool { return !silence.AfterRefusal || j.excused(write) }},
	} {
		for _, process := range j.Processes {
			silence, _ := j.longestSilence(process.Name, setback.ignored)
			if watched := j.result.WatchedSeconds; !j.Probed && watched > 0 && record.Seconds(silence) > watched && silence > j.ReactsWithin {
				return j.late(fmt.Sprintf("%s %s, and wrote", process.Name, setback.name), silence)
			}
		}
	}
	return 0
}

// lateInTeardown looks for a write that followed the last rest and that nothing in teardown explains.
func (j *judgement) lateInTeardown() time.Duration {
	cell := j.record
	if cell.Teardown == nil || cell.End == nil || cell.End.Rested == 0 {
		return 0
	}
	for _, cluster := range cell.Teardown {
		for _, request := range cluster.Requests {
			if !request.Started.After(cell.Taken) || !j.mayBeLate(cluster, request) || j.excused(request.Started) {
				continue
			}
			// Before teardown nothing at all explains a write. During it, only one that does not follow promptly is in doubt.
			if request.Started.Before(cell.TeardownBegan) || (!j.Probed && !j.isPrompt(request.Started, cell.Teardown, j.turnCame(cluster, request.Started))) {
				// It counts from the cell's own end, since its next run may have no other cells to wait for.
				return j.late(fmt.Sprintf("%s tried to %s %s %s", request.Actor, request.Verb, request.Kind, request.Name), request.Started.Sub(cell.End.At)+cell.End.Rested)
			}
		}
	}
	return 0
}

// turnCame returns the time from which a write in teardown was due. Once teardown has reached this cell,
// the subject's reaction may have been queued behind its work for other cells.
func (j *judgement) turnCame(cluster record.Cluster, sent time.Time) time.Time {
	due := j.record.TeardownBegan
	if !slices.ContainsFunc(cluster.Versions, func(version history.Version) bool {
		return version.Author == record.Teardown && version.At.Before(sent)
	}) {
		return due
	}
	for _, ended := range cluster.ForOthers {
		if ended.After(due) && ended.Before(sent) {
			due = ended
		}
	}
	return due
}

func (j *judgement) late(write string, by time.Duration) time.Duration {
	j.cannotTell(fmt.Sprintf("%s after %s of silence that had been taken for rest; if it can be that slow, declare reactsWithin", write, by.Round(10*time.Millisecond)))
	return by
}

// mayBeLate leaves out what a subject does to let objects go, and writes that changed nothing or only a heartbeat.
func (j *judgement) mayBeLate(cluster record.Cluster, request record.Request) bool {
	if !j.isSubject(request.Actor) || request.Kind == "" || !request.Writes() || request.DryRun {
		return false
	}
	if request.Verb == record.VerbDelete && request.Status == notFound {
		return slices.ContainsFunc(cluster.Versions, func(version history.Version) bool {
			return version.Author == record.Teardown && version.Kind == request.Kind && version.Object.GetName() == request.Name
		})
	} else if !request.Applied() {
		return isForGoneObject(request) && len(j.Contract.Kind(request.Kind).Heartbeats) == 0
	}
	return slices.ContainsFunc(cluster.Versions, func(version history.Version) bool {
		return version.Sent.Equal(request.Started) && !version.Heartbeat && (version.Previous == nil || version.Previous.GetDeletionTimestamp() == nil)
	})
}

// isPrompt reports whether a write followed some other write or version, or else the time since, as soon as the subject is known to react.
func (j *judgement) isPrompt(sent time.Time, clusters []record.Cluster, since time.Time) bool {
	note := func(began, ended time.Time) {
		if began.Before(sent) && ended.After(since) {
			since = ended
		}
	}
	for _, cluster := range clusters {
		for _, request := range cluster.Requests {
			note(request.Started, request.Finished)
		}
		for _, version := range cluster.Versions {
			note(version.At, version.At)
		}
	}
	return sent.Sub(since) <= max(promptly, j.ReactsWithin, j.Silence)
}
