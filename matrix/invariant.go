package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix/internal/template"
)

// Invariant is a CEL rule over each write that one role makes to one kind, or over the state of all the cell's objects.
type Invariant struct {
	Name string `yaml:"name,required"`
	// Clause is what a breach breaks. The writes of its role are the ones judged.
	Clause string `yaml:"clause,required"`
	// Expected says in words what should hold.
	Expected string `yaml:"expected,required"`
	// After makes it a rule over the state: "write" for the state that each of the role's writes leaves, or "rest" for the state at every rest.
	After string `yaml:"after"`
	// Kind is that of the variable object: the one that was written, or at rest each that exists. A rule over the state may leave it out.
	Kind string `yaml:"kind"`
	// When narrows the writes, or the objects, that are judged.
	When string `yaml:"when"`
	Rule string `yaml:"rule,required"`
	// Lags lists the kinds that the role may read from a cache. Any state of each since it last settled can satisfy the rule.
	Lags []string `yaml:"lags"`
}

// The values of Invariant.After.
const (
	AfterWrite = "write"
	AfterRest  = "rest"
)

// Write is what an invariant's expressions see.
type Write struct {
	// Object is the new state, or the last of an object that is gone. OldObject is nil for a new one.
	Object, OldObject Object
	// Change is created, updated or removed.
	Change string
	// Deletes is true for the write that first asked for the object's deletion.
	Deletes bool
	// Objects holds, by kind, the cell's objects on the same cluster just before the write. For a rule over the state, it holds that state.
	Objects map[string][]Object
	// Clusters holds the same for each cluster, by its place. Only a rule that is judged at rest has it.
	Clusters map[string]map[string][]Object
	Settings Settings
}

func (w Write) scope() template.Scope {
	scope := template.Scope{"object": w.Object, "oldObject": nil, "change": w.Change, "deletes": w.Deletes, "objects": w.Objects, "clusters": w.Clusters, "settings": Object(w.Settings)}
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
	all := slices.Concat(c.Invariants, c.ConvergenceRules)
	for n, invariant := range all {
		path := []string{"invariants", strconv.Itoa(n)}
		if n >= len(c.Invariants) {
			path = []string{"convergence", strconv.Itoa(n - len(c.Invariants))}
			if invariant.After != "" {
				faults = append(faults, c.source.at(path...).Errorf("a rule of convergence takes no after: the step converge judges it"))
			}
			invariant.After = AfterRest
		}
		at := func(key string) Position { return c.source.at(append(path, key)...) }
		if slices.IndexFunc(all, func(other Invariant) bool { return other.Name == invariant.Name }) != n {
			faults = append(faults, at("name").Errorf("two invariants are named %s", invariant.Name))
		}
		faults = append(faults, c.checkInvariant(invariant, at))
	}
	return errors.Join(faults...)
}

func (c *Contract) checkInvariant(invariant Invariant, at func(key string) Position) error {
	faults := []error{at("name").checkName("name", invariant.Name), at("clause").Known("clause", invariant.Clause, c.clauseIDs())}
	for _, kind := range invariant.Lags {
		faults = append(faults, at("lags").Known("kind", kind, c.kindNames()))
	}
	variables := []string{"object", "oldObject", "change", "deletes", "objects", "settings"}
	switch invariant.After {
	case "", AfterWrite:
	case AfterRest:
		if variables = []string{"objects", "clusters", "settings", "object"}; invariant.Kind == "" {
			variables = variables[:3]
		}
		if len(invariant.Lags) > 0 {
			faults = append(faults, at("lags").Errorf("no cache lags at rest"))
		}
	default:
		faults = append(faults, at("after").Known("after", invariant.After, []string{AfterWrite, AfterRest}))
	}
	if invariant.Kind != "" {
		faults = append(faults, at("kind").Known("kind", invariant.Kind, c.kindNames()))
	} else if invariant.After == "" {
		faults = append(faults, at("kind").Errorf(`an invariant needs "kind", or "after" if it is about the state`))
	}
	return errors.Join(errors.Join(faults...), c.checkExpression(at("when"), "when", invariant.When, variables), c.checkExpression(at("rule"), "rule", invariant.Rule, variables))
}

// checkExpression finds what is wrong with an expression, which may be empty, without evaluating it.
func (c *Contract) checkExpression(at Position, key, expression string, variables []string) error {
	if expression == "" {
		return nil
	} else if err := template.Check(expression, variables...); err != nil {
		return at.Errorf("%s: %w", key, err)
	}
	var faults []error
	for _, use := range celpath.Uses(expression) {
		faults = append(faults, c.checkUse(at, use))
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
	case use.Path[0] == "clusters" && len(use.Path) == 2 && use.Path[1] != celpath.Any:
		return at.checkCluster(use.Path[1])
	case use.Path[0] == "clusters" && len(use.Path) == 3 && use.Path[1] != celpath.Any && use.Path[2] != celpath.Any:
		return at.Known("kind", use.Path[2], c.kindNames())
	}
	return nil
}
