package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix/internal/template"
)

// Invariant is a CEL rule over each write that one role makes to one kind.
type Invariant struct {
	Name string `yaml:"name,required"`
	// Clause is what a breach breaks. The writes of its role are the ones judged.
	Clause string `yaml:"clause,required"`
	// Expected says in words what should hold.
	Expected string `yaml:"expected,required"`
	Kind     string `yaml:"kind,required"`
	// When narrows the writes that are judged.
	When string `yaml:"when"`
	Rule string `yaml:"rule,required"`
	// Lags lists the kinds that the role may read from a cache. Any state of each since it last settled can satisfy the rule.
	Lags []string `yaml:"lags"`
}

// Write is what an invariant's expressions see.
type Write struct {
	// Object is the new state, or the last of an object that is gone. OldObject is nil for a new one.
	Object, OldObject Object
	// Change is created, updated or removed.
	Change string
	// Deletes is true for the write that first asked for the object's deletion.
	Deletes bool
	// Objects holds, by kind, the cell's objects on the same cluster just before the write.
	Objects  map[string][]Object
	Settings Settings
}

func (w Write) scope() template.Scope {
	scope := template.Scope{"object": w.Object, "oldObject": nil, "change": w.Change, "deletes": w.Deletes, "objects": w.Objects, "settings": Object(w.Settings)}
	if w.OldObject != nil {
		scope["oldObject"] = w.OldObject
	}
	return scope
}

// Applies evaluates When.
func (i Invariant) Applies(write Write) (bool, error) {
	if i.When == "" {
		return true, nil
	}
	return condition("when", i.When, write.scope())
}

// Holds evaluates Rule.
func (i Invariant) Holds(write Write) (bool, error) { return condition("rule", i.Rule, write.scope()) }

func condition(key, expression string, scope template.Scope) (bool, error) {
	value, err := template.Evaluate(expression, scope)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		err = fmt.Errorf("its value is %v, not true or false", value)
	}
	if err != nil {
		return false, fmt.Errorf("%s %q: %w", key, expression, err)
	}
	return holds, nil
}

func (c *Contract) checkInvariants() error {
	var faults []error
	for n, invariant := range c.Invariants {
		at := func(key string) Position { return c.source.at("invariants", strconv.Itoa(n), key) }
		faults = append(faults, at("name").checkName("name", invariant.Name), at("clause").Known("clause", invariant.Clause, c.clauseIDs()),
			at("kind").Known("kind", invariant.Kind, c.kindNames()))
		for _, kind := range invariant.Lags {
			faults = append(faults, at("lags").Known("kind", kind, c.kindNames()))
		}
		if slices.IndexFunc(c.Invariants, func(other Invariant) bool { return other.Name == invariant.Name }) != n {
			faults = append(faults, at("name").Errorf("two invariants are named %s", invariant.Name))
		}
		for _, part := range [][2]string{{"when", invariant.When}, {"rule", invariant.Rule}} {
			if err := template.Check(part[1], sortedKeys(Write{}.scope())...); err != nil && part[1] != "" {
				faults = append(faults, at(part[0]).Errorf("%s: %w", part[0], err))
			}
			for _, use := range celpath.Uses(part[1]) {
				faults = append(faults, c.checkUse(at(part[0]), use))
			}
		}
	}
	return errors.Join(faults...)
}

// checkUse refuses a name that no write could have. The fields of objects are checked against their schemas before a cell runs.
func (c *Contract) checkUse(at Position, use celpath.Use) error {
	switch {
	case use.Path[0] == "change" && use.Equals != nil:
		return at.Known("change", *use.Equals, []string{"created", "updated", "removed"})
	case use.Path[0] == "objects" && len(use.Path) == 2 && use.Path[1] != celpath.Any:
		return at.Known("kind", use.Path[1], c.kindNames())
	}
	return nil
}
