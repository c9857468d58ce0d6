// Package explore looks for bugs that no scenario describes. It runs random sequences of a contract's
// moves, judges them by the invariants and by convergence, and shrinks a failure to an ordinary scenario.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Options say how to explore.
type Options struct {
	// Run names the subject, the contracts and the backend.
	Run framework.Options
	// Seed fixes the sequences. What the subject makes of each may still vary.
	Seed uint64
	// Duration is how long new sequences are begun. Shrinking a failure may go on past it.
	Duration time.Duration
	// Progress, if set, is told of each sequence and of each step of shrinking.
	Progress func(string)
}

// Finding is a failure that no known gap explains.
type Finding struct {
	// Scenario replays the failure.
	Scenario matrix.File
	Steps    int
	Result   reports.Result
	// Reproduced is in how many of Replays runs the scenario failed the same way.
	Reproduced int
}

// Replays is how often a finding is run again to see how reliable it is.
const Replays = 10

// Outcome is what an exploration did.
type Outcome struct {
	Sequences int
	// Skipped counts the sequences that met each known gap.
	Skipped map[string]int
	// Finding is nil when nothing was found.
	Finding *Finding
}

// field is one role of one contract, with its moves.
type field struct {
	contract     *framework.Contract
	role, clause string
	start, moves []matrix.Move
}

type explorer struct {
	Options
	plan   *framework.Plan
	worker *framework.Worker
}

// Run explores until the time is up or it has a finding. An error means that it could not tell.
func Run(ctx context.Context, options Options) (outcome Outcome, err error) {
	e := &explorer{Options: options}
	// Every gap is tolerated wherever it shows, so that the next bug can be found.
	subject := *options.Run.Subject.Subject
	subject.KnownGaps = slices.Clone(subject.KnownGaps)
	for i := range subject.KnownGaps {
		subject.KnownGaps[i].Racy = true
	}
	e.Run.Subject.Subject, e.Run.Out = &subject, ""
	if e.plan, err = framework.NewPlan(e.Run); err != nil {
		return outcome, err
	}
	fields, err := e.fields()
	if err != nil {
		return outcome, err
	}
	e.worker, outcome.Skipped = e.plan.NewWorker(), map[string]int{}
	defer func() { err = errors.Join(err, e.worker.Close()) }()

	for began := time.Now(); outcome.Sequences == 0 || time.Since(began) < e.Duration; {
		outcome.Sequences++
		random := rand.New(rand.NewPCG(e.Seed, uint64(outcome.Sequences))) //nolint:gosec // It must be repeatable, not secret.
		f := fields[pick(random, fields, func(f field) float64 { return float64(len(f.moves)) })]
		draft := f.draft(random, fmt.Sprintf("explored-%d-%d", e.Seed, outcome.Sequences))
		file, result, err := e.try(ctx, f, draft)
		if outcome.Sequences > 1 && errors.Is(err, framework.ErrClusterLimit) {
			e.say("%v", err)
			outcome.Sequences--
			break
		}
		if err == nil && result.Outcome != reports.Passed && result.Outcome != reports.KnownGap && result.Outcome != reports.Failed {
			result.Rerun = "save the scenario below, and pass it to verify --scenario"
			err = fmt.Errorf("sequence %d ended in %s for %s\n%s", outcome.Sequences, result.Outcome, result.Explain(), file.Text)
		}
		if err != nil {
			return outcome, err
		}
		e.say("sequence %d: %d steps on the %s: %s", outcome.Sequences, len(draft.Moves)+1, f.role, result.Outcome)
		for _, gap := range result.Gaps {
			outcome.Skipped[gap.ID]++
		}
		if result.Outcome == reports.Failed {
			outcome.Finding, err = e.shrink(ctx, f, draft, result)
			return outcome, err
		}
	}
	return outcome, nil
}

func (e *explorer) say(format string, arguments ...any) {
	if e.Progress != nil {
		e.Progress(fmt.Sprintf(format, arguments...))
	}
}

func (e *explorer) fields() ([]field, error) {
	var fields []field
	for _, contract := range e.Run.Contracts {
		applies := len(e.Run.Subject.Contracts) == 0 || slices.Contains(e.Run.Subject.Contracts, contract.Name)
		if chosen := e.Run.Filter.Contracts; contract.Provisional || !applies || (len(chosen) > 0 && !slices.Contains(chosen, contract.Name)) {
			continue
		}
		for _, role := range contract.Roles {
			start, moves, err := contract.Moves(role.Name)
			if err != nil {
				return nil, err
			}
			played := slices.ContainsFunc(e.Run.Subject.Processes, func(p matrix.Process) bool { return slices.Contains(p.Roles, role.Name) })
			if played && len(moves) > 0 {
				fields = append(fields, field{contract, role.Name, role.StaysUp, start, moves})
			}
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("subject %s plays no role that a contract has moves for", e.Run.Subject.Name)
	}
	return fields, nil
}

// draft makes one random sequence. Most are paced, which makes them repeatable; the rest race the subject.
func (f field) draft(random *rand.Rand, name string) matrix.Draft {
	const fewest, most, unpacedShare = 4, 14, 0.2
	draft := matrix.Draft{Name: name, Title: "A random sequence", Role: f.role, Clause: f.clause, Paced: random.Float64() >= unpacedShare, Moves: slices.Clone(f.start)}
	for length := len(f.start) + fewest + random.IntN(most-fewest+1); len(draft.Moves) < length; {
		move := f.moves[pick(random, f.moves, func(move matrix.Move) float64 { return move.Weight })]
		draft.Moves = withoutStrayLifts(append(draft.Moves, move))
	}
	return draft
}

func pick[T any](random *rand.Rand, choices []T, weight func(T) float64) int {
	var total float64
	for _, choice := range choices {
		total += weight(choice)
	}
	left := random.Float64() * total
	for i, choice := range choices {
		left -= weight(choice)
		if left < 0 {
			return i
		}
	}
	return len(choices) - 1
}

// withoutStrayLifts drops each lift of a fault that is not in force.
func withoutStrayLifts(moves []matrix.Move) []matrix.Move {
	inForce := map[string]bool{}
	var kept []matrix.Move
	for _, move := range moves {
		if move.Lift == "" || inForce[move.Lift] {
			kept = append(kept, move)
		}
		delete(inForce, move.Lift)
		if move.Fault != nil {
			inForce[move.Fault.Name] = true
		}
	}
	return kept
}

// try runs a draft by way of its text, so that what ran is exactly what would be written.
func (e *explorer) try(ctx context.Context, f field, draft matrix.Draft) (matrix.File, reports.Result, error) {
	file, cell, err := f.contract.Write(draft)
	if err != nil {
		return file, reports.Result{}, err
	}
	c, err := e.plan.Case(f.contract, cell)
	if err != nil {
		return file, reports.Result{}, err
	}
	result, err := e.worker.Run(ctx, c)
	return file, result, cmp.Or(err, context.Cause(ctx))
}
