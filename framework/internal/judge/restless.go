package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

const (
	// loopWrites is how many changes of one kind it takes to call a subject that is still busy a loop, and not just slow.
	loopWrites = 20
	// runawayWrites makes a loop however soon they came, since the limits of a cell stop a fast one before its budget ends.
	runawayWrites = 500
	// stillWriting is how lately a loop must have written.
	stillWriting = 2 * time.Second
)

// comesToRest fails a cell whose steps stopped because the subject kept changing objects with no step and no fault to react to.
func (j *judgement) comesToRest() {
	for _, process := range j.Processes {
		for _, name := range process.Roles {
			clause := j.Contract.Role(name).Rests
			if clause == "" {
				continue
			}
			if seen := j.loop(process.Name); seen != "" {
				j.add(reports.Failure{Clause: clause, Check: contract.ComesToRest, Source: j.Cell.Position.String(), Expected: "the subject comes to rest", Seen: seen}, true, "")
			} else if j.record.End == nil || j.record.End.Rested == 0 {
				continue
			}
			j.exercised(clause)
			j.judged(contract.ComesToRest, len(j.subjectVersions()))
		}
	}
}

// loop describes the writes that a process kept making, if it did.
func (j *judgement) loop(process string) string {
	since, lasting := j.record.Began, map[string]bool{}
	for _, step := range j.record.Steps {
		if !step.Waits() {
			since = step.Began.At
		}
		if step.Fault != nil && step.Fault.Do.Lasts() {
			lasting[step.Fault.Name] = true
		} else if step.Lift != "" {
			delete(lasting, step.Lift)
		}
	}
	if j.record.Error == "" || j.record.SubjectEnded || len(lasting) > 0 {
		return ""
	}
	for _, kind := range j.Contract.Kinds {
		writes := slices.DeleteFunc(j.subjectVersions(), func(version history.Version) bool {
			return version.Author != process || version.Kind != kind.Kind || kind.Implicit || version.Heartbeat || version.At.Before(since)
		})
		if len(writes) < loopWrites {
			continue
		}
		last := writes[len(writes)-1]
		if len(writes) >= runawayWrites || (j.record.Taken.Sub(since) >= j.Settle && j.record.Taken.Sub(last.At) <= stillWriting) {
			action, detail := record.DescribeChange(last)
			return strings.TrimSpace(fmt.Sprintf("%s kept writing: %d changes of %s since the last step, of which the last %s %s %s", process, len(writes), kind.Kind, action, last.Name(), detail))
		}
	}
	return ""
}

func (j *judgement) subjectVersions() (versions []history.Version) {
	for _, cluster := range j.record.Clusters {
		for _, version := range cluster.Versions {
			if j.isSubject(version.Author) {
				versions = append(versions, version)
			}
		}
	}
	return versions
}
