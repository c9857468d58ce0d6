package judge

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

// measureRests notes how slow the subject was and for how long absences were watched. It returns the
// record without the rests that are shorter than the subject is known to need, so that no invariant relies on them.
func (j *judgement) measureRests(cell *record.Cell) *record.Cell {
	j.record = cell
	known := j.measureSilences()
	watched := func(length time.Duration) {
		if seconds := record.Seconds(length); len(j.Processes) > 0 && length > 0 && (j.result.WatchedSeconds == 0 || seconds < j.result.WatchedSeconds) {
			j.result.WatchedSeconds = seconds
		}
	}
	for _, step := range cell.Steps {
		if step.Ended != nil && (step.Holds != nil || step.Never != nil || step.NoWrites != nil) {
			watched(step.Ended.Rested)
		}
	}
	if cell.End != nil {
		watched(cell.End.Rested)
	}
	earned := *cell
	earned.Clusters = slices.Clone(cell.Clusters)
	for i, rest := range slices.Backward(cell.Rests) {
		if rest.Length() >= known {
			continue
		}
		watched(rest.Length())
		for n := range earned.Clusters {
			earned.Clusters[n].Rests = slices.Delete(slices.Clone(earned.Clusters[n].Rests), i, i+1)
		}
	}
	return &earned
}

// measureSilences notes the roles that ran and how slow each was. It returns the longest silence that the subject is known to need.
func (j *judgement) measureSilences() time.Duration {
	known := j.Silence
	for _, process := range j.Processes {
		var silence, interrupted time.Duration
		// A command is waited for until it ends, however slow it is.
		if !contract.IsCommand(j.Contract, process) {
			silence, interrupted = j.longestSilence(process.Name, func(silence record.Silence, write time.Time) bool {
				return silence.AfterRefusal || j.excused(write)
			})
		}
		if interrupted > max(silence, j.ReactsWithin, j.Silence, j.interrupted) {
			j.interrupted = interrupted
		}
		for _, role := range j.record.Actors[process.Name] {
			if j.Contract.Role(role).Name == "" {
				continue
			}
			if j.result.Roles = append(j.result.Roles, role); silence > j.ReactsWithin {
				if j.result.Silences == nil {
					j.result.Silences = map[string]float64{}
				}
				j.result.Silences[role], known = max(j.result.Silences[role], record.Seconds(silence)), max(known, silence)
			}
		}
	}
	j.result.Roles = slices.Compact(slices.Sorted(slices.Values(j.result.Roles)))
	return known
}

// longestSilence returns the longest that looked like rest and after which a process wrote, with nothing new to react to in between.
// One that another cell's step ended counts only as interrupted, because that step may have caused the write.
func (j *judgement) longestSilence(process string, ignored func(silence record.Silence, write time.Time) bool) (longest, interrupted time.Duration) {
	if len(j.record.Silences) == 0 || len(j.record.Steps) == 0 {
		return 0, 0
	}
	causes, writes := j.causesAndWrites(process)
	for _, silence := range j.record.Silences {
		// Only what comes next can have been waiting through this silence.
		next := sort.Search(len(writes), func(i int) bool { return writes[i].After(silence.From) })
		cause := sort.Search(len(causes), func(i int) bool { return causes[i].After(silence.From) })
		if next == len(writes) || cause == 0 || (cause < len(causes) && causes[cause].Before(writes[next])) || ignored(silence, writes[next]) {
			continue
		}
		if length := min(silence.Length(), writes[next].Sub(silence.From)); silence.EndedByStep && j.record.Token != "" && writes[next].After(silence.Until) {
			interrupted = max(interrupted, length)
		} else {
			longest = max(longest, length)
		}
	}
	return longest, interrupted
}

// doubtInterrupted withholds a result that a slower subject would not have earned, and returns the silence that leaves it in doubt.
func (j *judgement) doubtInterrupted() time.Duration {
	if j.interrupted == 0 || j.result.Outcome == reports.Failed || j.result.Outcome == reports.Error {
		return 0
	}
	j.result.Outcome = reports.Error
	j.result.Message = fmt.Sprintf("the subject wrote after %s of silence that another cell ended, so it is slow or that cell woke it; run this cell alone to tell",
		j.interrupted.Round(10*time.Millisecond))
	return j.interrupted
}

// causesAndWrites returns, in order, when steps acted or others wrote, and when a process sent its own writes.
func (j *judgement) causesAndWrites(process string) (causes, writes []time.Time) {
	for _, step := range j.record.Steps {
		if !step.Waits() {
			causes = append(causes, step.Began.At)
		}
	}
	for _, cluster := range j.record.Clusters {
		for _, version := range slices.Concat(cluster.Versions, cluster.Older) {
			switch {
			case version.Heartbeat:
			case version.Author != process:
				causes = append(causes, version.At)
			case !onlyReorders(version):
				writes = append(writes, version.Sent)
			}
		}
		for _, request := range cluster.Requests {
			if request.Actor == process && isForGoneObject(request) {
				writes = append(writes, request.Started)
			}
		}
	}
	slices.SortFunc(causes, time.Time.Compare)
	slices.SortFunc(writes, time.Time.Compare)
	return causes, writes
}

// onlyReorders is true for a version that moves the items of lists and changes nothing else. A subject that fills a list
// from a map does that whenever something wakes it, such as another cell, so it is no sign of a slow reaction.
func onlyReorders(version history.Version) bool {
	items := func(value any) (texts []string) {
		list, _ := value.([]any)
		for _, item := range list {
			texts = append(texts, fmt.Sprintf("%#v", item))
		}
		return slices.Sorted(slices.Values(texts))
	}
	if version.Change != history.Updated || version.Deletes() {
		return false
	}
	edits := version.Edits()
	return len(edits) > 0 && !slices.ContainsFunc(edits, func(edit history.Edit) bool {
		before := items(edit.Before)
		return len(before) == 0 || !slices.Equal(before, items(edit.After))
	})
}

const notFound = 404

// isForGoneObject is true for an update that came too late to leave a version.
func isForGoneObject(request record.Request) bool {
	return request.Kind != "" && request.Verb == record.VerbUpdate && request.Status == notFound
}
