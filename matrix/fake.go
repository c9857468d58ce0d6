package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// RoleFake is a fake that is written as reactors.
type RoleFake struct {
	// Options are the values that reactors see as options, with their defaults. A scenario sets them under fakes.
	Options Object `yaml:"options"`
	// Messages are what a step can tell the fake. Each changes its options, after which it looks at every object again.
	Messages map[string]FakeMessage `yaml:"messages"`
	// Reactors are tried in order on each object of their kinds, until one has something to change.
	Reactors []Reactor `yaml:"reactors,required"`
}

// FakeMessage changes the options of a fake.
type FakeMessage struct {
	// With holds the message's parameters and their defaults.
	With Object `yaml:"with"`
	// Set gives options their new values. Its expressions see the parameters, and options.
	Set yaml.Node `yaml:"set,required"`
}

// Reactor makes one write whenever an object is a certain way. Its expressions see object, objects, options, settings and now.
type Reactor struct {
	Kind string `yaml:"kind,required"`
	// When is a CEL condition on the object.
	When string `yaml:"when"`
	// Create, Patch and Delete are as in a step. Patch and Delete are aimed at the object itself, unless they name another.
	Create yaml.Node `yaml:"create"`
	Patch  yaml.Node `yaml:"patch"`
	Delete yaml.Node `yaml:"delete"`
}

// Reaction is a reactor's write, with its expressions evaluated. One field is set.
type Reaction struct {
	Create *struct {
		Object Object `yaml:"object,required" values:"kubectl"`
	} `yaml:"create"`
	Patch  *Patch  `yaml:"patch"`
	Delete *Target `yaml:"delete"`
}

// Surroundings are what a reactor sees besides its object.
type Surroundings struct {
	// Objects holds, by kind, at least those that the expressions read.
	Objects  map[string][]Object
	Options  Object
	Settings Settings
	Now      time.Time
}

func (r Reactor) node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for i, verb := range []*yaml.Node{&r.Create, &r.Patch, &r.Delete} {
		if !verb.IsZero() {
			node.Line, node.Content = verb.Line, append(node.Content, yamlfile.Encode([]string{"create", "patch", "delete"}[i], verb.Line), verb)
		}
	}
	return node
}

// React returns what a reactor does to an object, or nil.
func (c *Contract) React(reactor Reactor, object Object, around Surroundings) (*Reaction, error) {
	node := reactor.node()
	scope := template.Scope{"object": object, "objects": around.Objects, "options": around.Options, "settings": Object(around.Settings), "now": around.Now.UTC().Format(time.RFC3339)}
	if applies, err := condition("when", cmp.Or(reactor.When, "true"), scope); err != nil {
		return nil, Position{c.source.file, node.Line}.Errorf("%w", err)
	} else if !applies {
		return nil, nil
	}
	node, err := template.Finish(c.source.file, node, scope)
	if err != nil {
		return nil, err
	}
	reaction := &Reaction{}
	return reaction, yamlfile.Decode(c.source.file, node, reaction)
}

// ReactorParts returns the part of a reactor's write that has no expressions, and all its expressions.
func (c *Contract) ReactorParts(reactor Reactor) (fixed Reaction, expressions []string, err error) {
	expressions = []string{cmp.Or(reactor.When, "true")}
	node, err := template.Static(c.source.file, reactor.node(), func(expression string, _ int) { expressions = append(expressions, expression) })
	if err == nil {
		// The part that was taken out may have been a required one.
		err = yamlfile.DecodePart(c.source.file, node, &fixed)
	}
	return fixed, expressions, err
}

// Tell returns a fake's options as a message leaves them.
func (c *Contract) Tell(fake *RoleFake, message Message, options Object) (Object, error) {
	definition := fake.Messages[message.Do]
	node, err := template.Finish(c.source.file, &definition.Set, template.Scope(Settings(definition.With).With(message.With)).With("options", options))
	var changed Object
	if err == nil {
		err = yamlfile.Decode(c.source.file, node, &changed)
	}
	return Settings(options).With(changed), err
}

func (c *Contract) checkFakes() error {
	var faults []error
	for i, role := range c.Roles {
		if role.Fake == nil {
			continue
		}
		at := func(path ...string) Position {
			return c.source.at(append([]string{"roles", strconv.Itoa(i), "fake"}, path...)...)
		}
		if role.Command || role.Name == SchemaRole {
			faults = append(faults, at().Errorf("role %s cannot have a fake", role.Name))
		}
		for n, reactor := range role.Fake.Reactors {
			faults = append(faults, c.checkReactor(role.Fake, reactor, at("reactors", strconv.Itoa(n))))
		}
		for _, name := range sortedKeys(role.Fake.Messages) {
			faults = append(faults, c.checkMessage(role.Fake, role.Fake.Messages[name], at("messages", name)))
		}
	}
	return errors.Join(faults...)
}

func (c *Contract) checkReactor(fake *RoleFake, reactor Reactor, at Position) error {
	fixed, expressions, err := c.ReactorParts(reactor)
	faults := []error{err, at.Known("kind", reactor.Kind, c.kindNames())}
	for _, expression := range expressions {
		faults = append(faults, c.checkExpression(at, expression, expression, []string{"object", "objects", "options", "settings", "now"}), fake.checkOptionsIn(at, expression))
	}
	target := ptr.Deref(fixed.Delete, Target{})
	if fixed.Patch != nil {
		target = fixed.Patch.Target
	}
	if fixed.Create != nil && fixed.Create.Object["kind"] != nil {
		target.Kind = cmp.Or(c.KindOf(fixed.Create.Object).Kind, fmt.Sprint(fixed.Create.Object["kind"]))
	}
	if target.Kind != "" {
		faults = append(faults, at.Known("kind", target.Kind, c.kindNames()))
	}
	patches := func(key string) bool { return yamlfile.Field(&reactor.Patch, key) != nil }
	switch {
	case len(reactor.node().Content) != 2:
		faults = append(faults, at.Errorf("a reactor has exactly one of create, patch and delete"))
	case target.Of != "":
		faults = append(faults, at.Errorf("a reactor has no saved objects: leave out of to aim at its own, or give kind, namespace and name"))
	case reactor.Patch.Kind == yaml.MappingNode && patches("merge") == (patches("status") || patches("conditions")):
		faults = append(faults, at.Errorf("a patch has either merge, or status or conditions"))
	case yamlfile.Field(yamlfile.Field(yamlfile.Field(&reactor.Create, "object"), "metadata"), "generateName") != nil:
		faults = append(faults, at.Errorf("a reactor creates its object whenever that is missing, so it needs a name and not generateName"))
	}
	return errors.Join(faults...)
}

func (c *Contract) checkMessage(fake *RoleFake, message FakeMessage, at Position) error {
	if message.Set.Kind != yaml.MappingNode {
		return at.Errorf("set must be a mapping")
	}
	var faults []error
	for option := range yamlfile.Pairs(&message.Set) {
		faults = append(faults, at.Known("option", option.Value, sortedKeys(fake.Options)))
	}
	_, err := template.Static(c.source.file, &message.Set, func(expression string, line int) {
		at := Position{at.File, line}
		faults = append(faults, c.checkExpression(at, expression, expression, append(sortedKeys(message.With), "options")), fake.checkOptionsIn(at, expression))
	})
	return errors.Join(append(faults, err)...)
}

func (f *RoleFake) checkOptionsIn(at Position, expression string) error {
	for _, use := range celpath.Uses(expression) {
		if len(use.Path) == 2 && use.Path[0] == "options" && use.Path[1] != celpath.Any {
			if err := at.Known("option", use.Path[1], sortedKeys(f.Options)); err != nil {
				return err
			}
		}
	}
	return nil
}
