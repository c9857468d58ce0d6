package matrix

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// Mutant is one misbehaviour that the tap gives the process which owes a clause. It has at least one of Drop, Change and Hide.
type Mutant struct {
	Name   string `yaml:"name,required"`
	Clause string `yaml:"clause,required"`
	// Cell selects the cells of which one has to fail, for that clause.
	Cell string `yaml:"cell,required"`
	// Drop turns writes into dry runs, so that the process believes in them and nothing happens.
	Drop *Mutation `yaml:"drop"`
	// Change lays merge over what the process writes or, with the verb read, over what it is given.
	Change *Mutation `yaml:"change"`
	// Hide keeps objects out of its lists and watches.
	Hide *Mutation `yaml:"hide"`
}

// Mutation selects requests or events. Its expressions see object, oldObject (the stored one, for a write) and change (created, updated or removed).
type Mutation struct {
	// Kind is empty for any of the contract's.
	Kind string `yaml:"kind"`
	// Verb is create, update (which includes patch), status, delete or read. Empty means any write.
	Verb string `yaml:"verb"`
	// When is a CEL condition.
	When string `yaml:"when"`
	// Merge is a JSON merge patch, for change.
	Merge yaml.Node `yaml:"merge"`
}

var faultVerbs = []string{"create", "update", "status", "delete", "read"}

// Mutate reports whether a mutation applies to a write or an event, and returns its merge patch if it has one.
func (c *Contract) Mutate(mutation *Mutation, write Write) (applies bool, patch Object, err error) {
	if applies, err = condition("when", cmp.Or(mutation.When, "true"), write.scope()); !applies || mutation.Merge.IsZero() {
		return applies, nil, err
	}
	node, err := template.Finish(c.source.file, &mutation.Merge, write.scope())
	if err == nil {
		err = yamlfile.DecodeManifest(c.source.file, node, &patch)
	}
	return err == nil, patch, err
}

// MutationParts returns the part of a mutation's merge patch that has no expressions, and all its expressions.
func (c *Contract) MutationParts(mutation *Mutation) (fixed Object, expressions []string, err error) {
	expressions = []string{cmp.Or(mutation.When, "true")}
	node, err := template.Static(c.source.file, &mutation.Merge, func(expression string, _ int) { expressions = append(expressions, expression) })
	if err == nil {
		err = yamlfile.DecodeManifest(c.source.file, node, &fixed)
	}
	return fixed, expressions, err
}

// Mutations returns those that the mutant has, by their keys.
func (m Mutant) Mutations() map[string]*Mutation {
	all := map[string]*Mutation{"drop": m.Drop, "change": m.Change, "hide": m.Hide}
	maps.DeleteFunc(all, func(_ string, mutation *Mutation) bool { return mutation == nil })
	return all
}

// ID is the mutant's clause, a dot and its name. After "+mutant-", it ends the id of a cell that runs under the mutant.
func (m Mutant) ID() string { return m.Clause + "." + m.Name }

func (c *Contract) checkMutants() error {
	var faults []error
	for i, mutant := range c.Mutants {
		at := c.source.at("mutants", strconv.Itoa(i))
		faults = append(faults, at.checkName("name", mutant.Name), at.Known("clause", mutant.Clause, c.clauseIDs()))
		switch {
		case len(mutant.Mutations()) == 0:
			faults = append(faults, at.Errorf("a mutant needs drop, change or hide"))
		case c.Clause(mutant.Clause).Role == SchemaRole:
			faults = append(faults, at.Errorf("the tap cannot change a schema, so a clause of that role takes no mutant"))
		case slices.IndexFunc(c.Mutants, func(other Mutant) bool { return other.ID() == mutant.ID() }) != i:
			faults = append(faults, at.Errorf("two mutants of %s are named %s", mutant.Clause, mutant.Name))
		}
		for _, key := range sortedKeys(mutant.Mutations()) {
			faults = append(faults, c.checkMutation(key, mutant.Mutations()[key], c.source.at("mutants", strconv.Itoa(i), key)))
		}
	}
	return errors.Join(faults...)
}

func (c *Contract) checkMutation(key string, mutation *Mutation, at Position) error {
	_, expressions, err := c.MutationParts(mutation)
	faults := []error{err}
	for _, expression := range expressions {
		faults = append(faults, c.checkExpression(at, expression, expression, []string{"object", "oldObject", "change", "settings"}))
	}
	if mutation.Kind != "" {
		faults = append(faults, at.Known("kind", mutation.Kind, c.kindNames()))
	}
	verbs := map[string][]string{"drop": faultVerbs[:4], "change": {"create", "update", "status", "read"}, "hide": {"read"}}[key]
	if mutation.Verb != "" {
		faults = append(faults, at.Known("verb", mutation.Verb, verbs))
	}
	if (key == "change") != (mutation.Merge.Kind == yaml.MappingNode) {
		faults = append(faults, at.Errorf("change needs a mapping under merge, and drop and hide take none"))
	}
	return errors.Join(faults...)
}

// checkMutantCells needs the scenarios.
func (c *Contract) checkMutantCells() error {
	var faults []error
	for i, mutant := range c.Mutants {
		at, selectors := c.source.at("mutants", strconv.Itoa(i), "cell"), []string{}
		var cells []*Cell
		for _, scenario := range c.Scenarios {
			selectors = append(selectors, scenario.ID)
			cells = append(cells, slices.DeleteFunc(slices.Clone(scenario.Cells), func(cell *Cell) bool { return !cell.Matches(mutant.Cell) })...)
		}
		if len(cells) == 0 {
			faults = append(faults, at.Known("cell", mutant.Cell, selectors))
		} else if slices.ContainsFunc(cells, func(cell *Cell) bool { return !slices.Contains(cell.Clauses, mutant.Clause) }) {
			faults = append(faults, at.Errorf("%s does not list %s under clauses", mutant.Cell, mutant.Clause))
		}
	}
	return errors.Join(faults...)
}
