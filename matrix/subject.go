package matrix

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// MaxCellsAtOnce is the default and the limit of [Subject.CellsAtOnce]. More cells would only queue inside the subject.
const MaxCellsAtOnce = 64

// Subject is what is under test: programs, the roles that they play, their CRDs and their known gaps.
type Subject struct {
	Name      string    `yaml:"name,required"`
	Version   string    `yaml:"version,required"`
	Processes []Process `yaml:"processes"`
	// Contracts lists those that the subject claims to keep. Empty means each that has one of its roles and is not provisional.
	Contracts []string `yaml:"contracts"`
	// Needs are added to those of every cell in which one of its processes runs.
	Needs ClusterNeeds `yaml:"needs"`
	// Setup goes on the hub before any process starts, and outlasts cells.
	Setup Manifests `yaml:"setup" values:"kubectl"`
	// CRDs is a file or folder of definitions, or bundled:NAME. It puts the schema role under test.
	CRDs string `yaml:"crds"`
	// Settings override the contracts' defaults.
	Settings Settings `yaml:"settings"`
	// Adjustable names the settings that a cell may change. Processes get them through ${setting.NAME}.
	Adjustable []string `yaml:"adjustable"`
	// ReactsWithin is how long a subject that polls, or waits on something outside, may take to act.
	ReactsWithin time.Duration `yaml:"reactsWithin"`
	Budgets      Budgets       `yaml:"budgets"`
	// Parallel is how many copies of the subject may run at once on envtest, each with its own clusters.
	Parallel int `yaml:"parallel"`
	// CellsAtOnce lowers how many cells of a concurrent contract share one copy of the subject.
	CellsAtOnce int `yaml:"cellsAtOnce"`
	// StripFinalizers lets teardown remove the subject's finalizers instead of waiting for it to.
	StripFinalizers bool  `yaml:"stripFinalizers"`
	KnownGaps       []Gap `yaml:"knownGaps"`

	// Warnings name what is probably a mistake in the file.
	Warnings []string `yaml:"-"`

	source document
}

// Budgets bound the waits for a subject. Each has a default.
type Budgets struct {
	// Start is how long a process may take to read the contract's kinds.
	Start time.Duration `yaml:"start"`
	// Patience is how long an idle subject is given before a wait for it fails.
	Patience time.Duration `yaml:"patience"`
	// Settle is how long a subject may stay busy.
	Settle time.Duration `yaml:"settle"`
	// Cleanup is how long a subject may take to release its finalizers after a cell.
	Cleanup time.Duration `yaml:"cleanup"`
}

// Gap is a known way in which a subject breaks a contract.
type Gap struct {
	ID string `yaml:"id,required"`
	// Cells are selectors, as Cell.Matches reads them.
	Cells []string `yaml:"cells,required"`
	// Fails maps each step or invariant that the gap can fail to a regular expression for what is seen.
	Fails  map[string]string `yaml:"fails,required"`
	Reason string            `yaml:"reason,required"`
	Link   string            `yaml:"link,required"`
	// Racy tolerates the same failure in cells that are not named.
	Racy bool `yaml:"racy"`

	Position Position `yaml:"-"`
}

// Names reports whether the gap is expected in a cell.
func (g Gap) Names(cell *Cell) bool { return slices.ContainsFunc(g.Cells, cell.Matches) }

var number = regexp.MustCompile(`\d+(\.\d+)?`)

// Explains reports whether a failure is the one that the gap describes. A match that starts
// or ends inside a number does not count, so "found 1" does not excuse "found 12".
func (g Gap) Explains(check, seen string) bool {
	text, named := g.Fails[check]
	pattern, err := regexp.Compile(text)
	if !named || err != nil {
		return false
	}
	pattern.Longest()
	numbers := number.FindAllStringIndex(seen, -1)
	inNumber := func(at int) bool {
		return slices.ContainsFunc(numbers, func(span []int) bool { return span[0] < at && at < span[1] })
	}
	return slices.ContainsFunc(pattern.FindAllStringIndex(seen, -1), func(span []int) bool { return !slices.ContainsFunc(span, inNumber) })
}

type subjectText struct {
	Header  header  `yaml:",inline"`
	Subject Subject `yaml:",inline"`
}

// ParseSubject reads a subject file and checks it against the contracts. It leaves ${...} as written.
func ParseSubject(file File, contracts ...*Contract) (*Subject, error) {
	var parsed subjectText
	source, err := file.only(KindSubject, &parsed)
	if err != nil {
		return nil, err
	}
	s := &parsed.Subject
	s.source = source
	s.Budgets = Budgets{
		Start: cmp.Or(s.Budgets.Start, 15*time.Second), Patience: cmp.Or(s.Budgets.Patience, 5*time.Second),
		Settle: cmp.Or(s.Budgets.Settle, 30*time.Second), Cleanup: cmp.Or(s.Budgets.Cleanup, 30*time.Second),
	}
	return s, errors.Join(s.checkProcesses(contracts), s.checkContracts(contracts), s.checkSettings(contracts), s.checkGaps(contracts))
}

// At returns the position of a top-level key, or of the document if it lacks that key.
func (s *Subject) At(key string) Position { return s.source.at(key) }

func (s *Subject) checkContracts(contracts []*Contract) error {
	faults := []error{s.Needs.check(s.At("needs")), s.Setup.check(s.At("setup"))}
	if s.Parallel < 0 {
		faults = append(faults, s.At("parallel").Errorf("parallel cannot be negative"))
	}
	if s.CellsAtOnce < 0 || s.CellsAtOnce > MaxCellsAtOnce {
		faults = append(faults, s.At("cellsAtOnce").Errorf("cellsAtOnce must be from 1 to %d, not %d", MaxCellsAtOnce, s.CellsAtOnce))
	}
	for _, name := range s.Contracts {
		faults = append(faults, s.At("contracts").Known("contract", name, namesOf(contracts, func(c *Contract) string { return c.Name })))
	}
	return errors.Join(faults...)
}

func (s *Subject) checkSettings(contracts []*Contract) error {
	defaults := DefaultSettings(contracts...)
	var faults []error
	for _, name := range sortedKeys(s.Settings) {
		faults = append(faults, defaults.check(s.source.at("settings", name), name, s.Settings[name]))
	}
	for _, name := range s.Adjustable {
		faults = append(faults, s.At("adjustable").Known("setting", name, sortedKeys(defaults)))
	}
	return errors.Join(faults...)
}

func (s *Subject) checkGaps(contracts []*Contract) error {
	var cells []*Cell
	var selectors []string
	for _, contract := range contracts {
		for _, scenario := range contract.Scenarios {
			cells, selectors = append(cells, scenario.Cells...), append(selectors, scenario.ID)
		}
	}
	selectors = append(selectors, namesOf(cells, func(cell *Cell) string { return cell.ID })...)
	var faults []error
	for i := range s.KnownGaps {
		gap, index := &s.KnownGaps[i], strconv.Itoa(i)
		gap.Position = s.source.at("knownGaps", index)
		faults = append(faults, gap.Position.checkName("id", gap.ID))
		if slices.IndexFunc(s.KnownGaps, func(other Gap) bool { return other.ID == gap.ID }) != i {
			faults = append(faults, gap.Position.Errorf("two gaps have the id %s", gap.ID))
		}
		for n, selector := range gap.Cells {
			if !slices.ContainsFunc(cells, func(cell *Cell) bool { return cell.Matches(selector) }) {
				faults = append(faults, s.source.at("knownGaps", index, "cells", strconv.Itoa(n)).Known("cell", selector, selectors))
			}
		}
		for _, check := range sortedKeys(gap.Fails) {
			at := s.source.at("knownGaps", index, "fails", check)
			if pattern, err := regexp.Compile(gap.Fails[check]); err != nil {
				faults = append(faults, at.Errorf("%w", err))
			} else if pattern.MatchString("") {
				faults = append(faults, at.Errorf("the pattern for %s would match any failure; say what is seen", check))
			} else if pattern.MatchString("zq 7; Xj/kv") && pattern.MatchString("wyk 93 (Qz)") {
				s.Warnings = append(s.Warnings, at.Errorf("the pattern for %s matches almost any failure, so gap %s would hide a new one; say what is seen", check, gap.ID).Error())
			}
		}
	}
	return errors.Join(faults...)
}
