package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

const (
	maxSteps        = 10_000
	maxFixtureDepth = 8
	// maxScenarioSteps bounds the cells of a scenario times their steps.
	maxScenarioSteps = 100_000
)

// Script is a cell with a subject's settings filled in and its fixtures written out.
type Script struct {
	// Fakes holds the other parties to the cell, and their options.
	Fakes map[string]Arguments
	// Breaks names the invariants that the steps break on purpose.
	Breaks []string
	// Paced lets the subject settle before each step.
	Paced bool
	Steps []Step
	// SweepFrom is the index of the first step in which the sweep puts faults.
	SweepFrom int
	// Kinds are those that the steps name.
	Kinds []string
	// Members is how many member clusters the steps and the cell's needs call for.
	Members int
	// Field, if set, is one that the subject's CRDs need to have.
	Field *Field

	cell  *Cell
	scope template.Scope
}

// Arguments are options or a message for a fake, which only that fake can check.
type Arguments struct {
	Values   Object
	Position Position
}

// Decode fills a struct with `yaml` tags, and refuses a key that it lacks.
func (a Arguments) Decode(target any) error {
	return yamlfile.Decode(a.Position.File, yamlfile.Encode(a.Values, a.Position.Line), target)
}

// Script prepares the cell for a subject with these settings.
func (c *Cell) Script(settings Settings) (*Script, error) {
	text := &c.scenario.text
	script := &Script{Breaks: text.Breaks, Paced: text.Paced, Fakes: map[string]Arguments{}, cell: c, scope: c.scope.With("settings", Object(settings))}
	if err := c.expand(yamlfile.Field(&text.Needs, fieldNeed), script.scope, &script.Field); err != nil {
		return nil, err
	}
	var fakes map[string]Object
	if err := c.expand(&text.Fakes, script.scope, &fakes); err != nil {
		return nil, err
	}
	for _, role := range sortedKeys(fakes) {
		at := c.scenario.source.at("fakes", role)
		if err := at.Known("role", role, c.Contract.RoleNames()); err != nil {
			return nil, err
		}
		script.Fakes[role] = Arguments{fakes[role], at}
	}
	scope := c.scope.With("settings", template.Escape(Object(settings)))
	for i := range text.Steps {
		origin := Step{Name: fmt.Sprintf("step-%d", i+1), Clause: c.Clauses[0], Position: Position{c.Position.File, text.Steps[i].Line}}
		if err := script.add(document{c.Position.File, &text.Steps[i]}, scope, origin, 0); err != nil {
			return nil, err
		}
	}
	if cells := len(c.scenario.Cells); cells*len(script.Steps) > maxScenarioSteps {
		return nil, c.Position.Errorf("%d cells of %d steps each are more than the %d steps that a scenario may have", cells, len(script.Steps), maxScenarioSteps)
	}
	return script, script.validate()
}

// stepText is a step as it is written.
type stepText struct {
	Step  Step `yaml:",inline"`
	Given *struct {
		Fixture string `yaml:"fixture,required"`
		With    Object `yaml:"with"`
	} `yaml:"given"`
}

// early evaluates one key of a step alone, since the rest of the step need make no sense without it.
func early[T any](source document, key string, scope template.Scope, absent T) (value T, err error) {
	node := yamlfile.Field(source.node, key)
	if node == nil {
		return absent, nil
	}
	if node, err = template.Finish(source.file, node, scope); err == nil {
		err = yamlfile.Decode(source.file, node, &value)
	}
	return value, err
}

// add appends a step as many times as it asks for.
func (s *Script) add(source document, scope template.Scope, origin Step, depth int) error {
	if wanted, err := early(source, "if", scope, true); !wanted {
		return err
	}
	if yamlfile.Field(source.node, "copies") == nil {
		return s.addOnce(source, scope, origin, depth)
	}
	copies, err := early(source, "copies", scope, 1)
	if err == nil && (copies < 1 || copies > maxSteps) {
		err = source.at("copies").Errorf("copies is from 1 to %d, not %d", maxSteps, copies)
	}
	for n := 1; err == nil && n <= copies; n++ {
		err = s.addOnce(source, scope.With("copy", int64(n)), origin, depth)
	}
	return err
}

// addOnce appends a step, or the steps of the fixture that it names. They inherit from origin.
func (s *Script) addOnce(source document, scope template.Scope, origin Step, depth int) (err error) {
	if depth > maxFixtureDepth || len(s.Steps) >= maxSteps {
		return origin.Position.Errorf("fixtures nest more than %d deep, or the cell has more than %d steps", maxFixtureDepth, maxSteps)
	}
	if source.node, err = template.Expand(source.file, source.node, scope); err != nil {
		return err
	}
	var text stepText
	if err := source.decode(&text); err != nil {
		return err
	}
	step := text.Step
	if source.file != s.cell.Contract.source.file && depth > 0 && s.cell.Contract.Clause(step.Clause).ID == "" {
		// A borrowed fixture names the clauses of its own contract.
		step.Clause = ""
	}
	step.Cluster, step.Otherwise = cmp.Or(step.Cluster, origin.Cluster), cmp.Or(step.Otherwise, origin.Otherwise)
	step.Name, step.Clause, step.Position = cmp.Or(step.Name, origin.Name), cmp.Or(step.Clause, origin.Clause), origin.Position
	if text.Given == nil {
		step.node = source.node
		if step.Create != nil {
			if err := s.fillObject(source, step.Create, scope); err != nil {
				return err
			}
		}
		s.Steps = append(s.Steps, step)
		return nil
	}
	if step.verbs() > 0 {
		return source.at().Errorf("a step has exactly one verb")
	}
	fixture, scope, err := s.call(source.at("given"), text.Given.Fixture, text.Given.With, scope)
	if err == nil && len(fixture.Steps) == 0 {
		err = source.at("given").Errorf("fixture %s is an object: use it with create", text.Given.Fixture)
	}
	for i := 0; err == nil && i < len(fixture.Steps); i++ {
		if err = s.add(document{fixture.file, &fixture.Steps[i]}, scope, step, depth+1); err != nil {
			err = source.at().Errorf("in fixture %s: %w", text.Given.Fixture, err)
		}
	}
	return err
}

// call returns a fixture and the scope inside it: its parameters, the settings and the cell's token.
func (s *Script) call(at Position, name string, arguments Object, outer template.Scope) (fixture, template.Scope, error) {
	fixtures := s.cell.Contract.fixtures
	if err := at.Known("fixture", name, sortedKeys(fixtures)); err != nil {
		return fixture{}, nil, err
	}
	for _, parameter := range sortedKeys(arguments) {
		if err := at.Known("parameter", parameter, sortedKeys(fixtures[name].With)); err != nil {
			return fixture{}, nil, err
		}
	}
	return fixtures[name], template.Scope(Settings(fixtures[name].With).With(arguments)).With("settings", outer["settings"]).With("cell", outer["cell"]), nil
}

// fillObject rewrites a create step, and its node, to hold the whole object.
func (s *Script) fillObject(source document, create *Create, scope template.Scope) error {
	var base Object
	if create.Fixture != "" {
		at := source.at("create")
		fixture, scope, err := s.call(at, create.Fixture, create.With, scope)
		if err != nil {
			return err
		}
		if fixture.Object.IsZero() {
			return at.Errorf("fixture %s is a list of steps: use it with given", create.Fixture)
		}
		node, err := template.Expand(fixture.file, &fixture.Object, scope)
		if err == nil {
			err = yamlfile.DecodeManifest(fixture.file, node, &base)
		}
		if err != nil {
			return at.Errorf("in fixture %s: %w", create.Fixture, err)
		}
	} else if create.With != nil {
		return source.at("create", "with").Errorf("with needs a fixture")
	}
	*create = Create{Object: merge(base, create.Object), As: create.As}
	node := yamlfile.Field(source.node, "create")
	*node = *yamlfile.Encode(Object{"object": create.Object, "as": create.As}, node.Line)
	return nil
}

// merge lays one object over another as a JSON merge patch does, and leaves no null anywhere.
func merge(base, top Object) Object {
	merged := Object{}
	for key, value := range Settings(base).With(top) {
		below, _ := base[key].(Object)
		if object, isObject := value.(Object); isObject {
			merged[key] = merge(below, object)
		} else if list, isList := value.([]any); isList {
			list = slices.Clone(list)
			for i, item := range list {
				if object, isObject := item.(Object); isObject {
					list[i] = merge(nil, object)
				}
			}
			merged[key] = list
		} else if value != nil {
			merged[key] = value
		}
	}
	return merged
}

// Bind returns the step with the expressions that need a running cell evaluated.
func (s *Script) Bind(step Step, saved Object) (Step, error) {
	if step.node == nil || !hasExpression(step.node) {
		return step, nil
	}
	node, err := template.Finish(step.Position.File, step.node, s.runScope(saved, time.Now()))
	if err != nil {
		return step, err
	}
	bound := Step{Name: step.Name, Clause: step.Clause, Cluster: step.Cluster, Otherwise: step.Otherwise, Position: step.Position}
	if err := yamlfile.Decode(step.Position.File, node, &bound); err != nil {
		return bound, err
	}
	// What checking the script filled in is not in the step's text.
	bound.Name, bound.Clause = step.Name, step.Clause
	for written, checked := bound.Expectation(), step.Expectation(); written != nil && checked != nil; written, checked = written.OnlyAfter, checked.OnlyAfter {
		written.Target.Kind = cmp.Or(written.Target.Kind, checked.Target.Kind)
	}
	return bound, nil
}

func hasExpression(node *yaml.Node) bool {
	return strings.Contains(node.Value, "$(") || slices.ContainsFunc(node.Content, hasExpression)
}

func (s *Script) runScope(saved Object, now time.Time) template.Scope {
	return s.scope.With("saved", saved).With("now", now.UTC().Format(time.RFC3339))
}

// Where evaluates an expectation's condition on one object.
func (s *Script) Where(expression string, object, saved Object) (bool, error) {
	return s.WhereAt(time.Now(), expression, object, saved)
}

// WhereAt is Where with a given time for the variable now.
func (s *Script) WhereAt(now time.Time, expression string, object, saved Object) (bool, error) {
	return condition("where", expression, s.runScope(saved, now).With("object", object))
}
