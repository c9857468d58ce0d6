package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	ginkgotypes "github.com/onsi/ginkgo/v2/types"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
)

// filter chooses among the cases that apply. Anything asked for that does not exist or
// does not apply is an error, since a gate would otherwise lose cells unnoticed.
func (p *Plan) filter(cases []*Case) ([]*Case, error) {
	filter, name := p.Filter, p.Subject.Name
	hasLabels, err := p.parseLabelFilter()
	if err != nil {
		return nil, fmt.Errorf("label filter %q: %w", filter.Label, err)
	}
	for _, scenario := range p.Scenarios {
		if !slices.ContainsFunc(cases, func(c *Case) bool { return c.Cell.Matches(scenario.ID) }) {
			return nil, scenario.Position.Errorf("%w", p.inapplicable(scenario.Cells[0]))
		}
	}
	if len(filter.Scenarios) > 0 {
		cases = slices.DeleteFunc(cases, func(c *Case) bool {
			return !slices.ContainsFunc(p.Scenarios, func(scenario *matrix.Scenario) bool { return c.Cell.Matches(scenario.ID) })
		})
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no cell tests a role that subject %s plays", name)
	}
	if len(filter.Cells) > 0 {
		if cases, err = p.chooseCells(cases); err != nil {
			return nil, err
		}
	}
	cases = slices.DeleteFunc(cases, func(c *Case) bool { return !hasLabels(c.Labels) || (c.IsMeasurement() && !p.asksFor(c)) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("label filter %q matches no cell of subject %s", filter.Label, name)
	}
	// Cells of a contract that the subject never declared are listed only when they are asked for, or are all that there is.
	declared := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return p.Undeclared(c.Contract) })
	if len(declared) > 0 && len(filter.Cells)+len(filter.Scenarios)+len(filter.Contracts) == 0 {
		cases = declared
	}
	return cases, nil
}

func (p *Plan) isFiltered() bool {
	return p.Filter.Label != "" || len(p.Filter.Cells)+len(p.Filter.Scenarios) > 0
}

// asksFor reports whether the filter names a case that it has let through: by its id, its file or one of its scenario's own labels.
func (p *Plan) asksFor(c *Case) bool {
	filter := p.Filter
	return len(filter.Cells)+len(filter.Scenarios) > 0 || slices.ContainsFunc(labelsIn(filter.Label), func(label string) bool { return hasLabel(c.Cell.Labels, label) })
}

func (p *Plan) inapplicable(cell *matrix.Cell) error {
	return fmt.Errorf("%s tests the %s, which subject %s does not play in this run", cell.ID, strings.Join(cell.Roles(), " and the "), p.Subject.Name)
}

func (p *Plan) allCells() (cells []*matrix.Cell) {
	for _, definition := range p.Contracts {
		for _, scenario := range definition.Scenarios {
			cells = append(cells, scenario.Cells...)
		}
	}
	return cells
}

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// labelSyntax matches all of a label filter that is not a label: regular expressions and operators.
	labelSyntax = regexp.MustCompile(`/[^/]*/|[&|!,()]`)
)

func (p *Plan) parseLabelFilter() (ginkgotypes.LabelFilter, error) {
	text := p.Filter.Label
	filter, err := ginkgotypes.ParseLabelFilter(text)
	if err != nil {
		return nil, errors.New(strings.Join(strings.Fields(colour.ReplaceAllString(err.Error(), "")), " "))
	}
	known := []string{knownGapLabel, sweepLabel}
	for _, cell := range p.allCells() {
		known = append(known, labelsOf(cell)...)
	}
	for _, label := range labelsIn(text) {
		if !hasLabel(known, label) {
			return nil, errors.New(suggest.Unknown("label", label, known))
		}
	}
	return filter, nil
}

// labelsIn returns those that a label filter names.
func labelsIn(filter string) (labels []string) {
	for _, part := range labelSyntax.Split(filter, -1) {
		if label := strings.TrimSpace(part); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

// hasLabel ignores case, as Ginkgo does.
func hasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(other string) bool { return strings.EqualFold(label, other) })
}

func labelsOf(cell *matrix.Cell) []string {
	labels := slices.Concat(cell.Labels, []string{cell.Contract.Name}, cell.Roles(), cell.Clauses)
	for _, id := range cell.Clauses {
		labels = append(labels, strings.ToLower(cell.Contract.Clause(id).Level))
	}
	return labels
}

// chooseCells keeps the order of the cases.
func (p *Plan) chooseCells(cases []*Case) ([]*Case, error) {
	var chosen []*Case
	selectors, used := p.Filter.Cells, map[string]bool{}
	for _, c := range cases {
		for _, selector := range selectors {
			cell, fault, isSwept := strings.Cut(selector, sweepSeparator)
			if !c.Cell.Matches(cell) {
				continue
			}
			used[selector] = true
			picked := c
			if isSwept {
				err := c.complete()
				if err == nil {
					picked, err = c.under(fault)
				}
				if err != nil {
					return nil, err
				}
			}
			if !slices.ContainsFunc(chosen, func(other *Case) bool { return other.ID == picked.ID }) {
				chosen = append(chosen, picked)
			}
		}
	}
	for _, selector := range selectors {
		if !used[selector] {
			return nil, p.unusable(selector)
		}
	}
	return chosen, nil
}

func (p *Plan) unusable(selector string) error {
	var ids []string
	selector, _, _ = strings.Cut(selector, sweepSeparator)
	for _, cell := range p.allCells() {
		if cell.Matches(selector) {
			return p.inapplicable(cell)
		}
		ids = append(ids, cell.ID)
	}
	return errors.New(suggest.Unknown("cell", selector, ids))
}
