package judge

import (
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// excuse is a time in which silences say nothing about the subject's speed in other cells.
type excuse struct {
	// until is zero if it lasts to the end.
	from, until time.Time
	// onlyRestart is true if neither a fault nor a timer has a part in it.
	onlyRestart bool
}

func (e excuse) covers(at time.Time) bool {
	return !at.Before(e.from) && (e.until.IsZero() || at.Before(e.until))
}

func (j *judgement) excused(at time.Time) bool {
	return slices.ContainsFunc(j.excuses, func(e excuse) bool { return e.covers(at) })
}

// excusesOf begins one at a fault, a restart, or the last action before a step that declares a timer.
// It ends at the first action after those are over and the subject has been at rest.
func excusesOf(spec Spec, cell *record.Cell) (excuses []excuse) {
	if spec.Cell.Needs.Timer != "" {
		return []excuse{{from: cell.Began}}
	}
	var open bool
	var over time.Time
	lastAction, faults := cell.Began, map[string]bool{}
	for i, step := range spec.Script.Steps {
		began := i < len(cell.Steps)
		if began && !step.Waits() {
			lastAction = cell.Steps[i].Began.At
			rested := func(rest record.Silence) bool { return rest.Until.After(over) && !rest.Until.After(lastAction) }
			if open && len(faults) == 0 && slices.ContainsFunc(cell.Rests, rested) {
				open, excuses[len(excuses)-1].until = false, lastAction
			}
		}
		if !waitsForTimer(step) && step.Fault == nil && step.Restart == "" && step.Lift == "" {
			continue
		}
		if !open {
			open, excuses = true, append(excuses, excuse{from: lastAction, onlyRestart: true})
		}
		if step.Restart == "" {
			excuses[len(excuses)-1].onlyRestart = false
		}
		if step.Fault != nil {
			faults[step.Fault.Name] = true
		} else if step.Lift != "" {
			delete(faults, step.Lift)
		}
		if began && cell.Steps[i].Ended != nil {
			over = cell.Steps[i].Ended.At
		}
	}
	return excuses
}

func waitsForTimer(step matrix.Step) bool {
	return (step.Expectation() != nil && step.Expectation().After > 0) || (step.Ending() != nil && step.Ending().After > 0)
}
