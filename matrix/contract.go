package matrix

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:embed contracts
var bundled embed.FS

// Levels of a clause.
const (
	// Must is what the API or the proposal says.
	Must = "MUST"
	// Should is what a finding recommends.
	Should = "SHOULD"
)

// SchemaRole is the role that a subject plays by bringing CRDs.
const SchemaRole = "schema"

// Contract is a named set of roles, the clauses that they owe, and the scenarios that test those.
type Contract struct {
	Name    string `yaml:"name,required"`
	Version string `yaml:"version,required"`
	Title   string `yaml:"title,required"`
	// Kinds are the objects that the contract is about. Only they have a history.
	Kinds   []Kind   `yaml:"kinds,required"`
	Roles   []Role   `yaml:"roles,required"`
	Clauses []Clause `yaml:"clauses,required"`
	// Settings are what a scenario cannot guess about a subject, with their defaults.
	Settings Settings `yaml:"settings"`
	// Setup holds objects that are created once and outlast cells.
	Setup []Object `yaml:"setup"`

	Scenarios []*Scenario `yaml:"-"`

	source      document
	fixtures    map[string]fixture
	exploration exploration
}

// Kind is a kind of Kubernetes object.
type Kind struct {
	APIVersion string `yaml:"apiVersion,required"`
	Kind       string `yaml:"kind,required"`
	Resource   string `yaml:"resource,required"`
	Namespaced bool   `yaml:"namespaced"`
	// Heartbeats are names of fields whose change alone is not activity.
	Heartbeats []string `yaml:"heartbeats"`
}

// GroupVersionResource returns the kind's place in the API.
func (k Kind) GroupVersionResource() schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(k.APIVersion, k.Kind).GroupVersion().WithResource(k.Resource)
}

// Role is one party to a contract.
type Role struct {
	Name string `yaml:"name,required"`
	// Reads are the kinds that a program must list or watch before it counts as running.
	Reads []string `yaml:"reads"`
	// Writes gives, for each kind, the dotted field paths that the role owns, and maybe "create" and "delete".
	// A path that ends in ".+" lets it add entries there and change those. It owns the spec of what it creates, and may delete that.
	Writes map[string][]string `yaml:"writes"`
	// Intrudes is true for a role whose mere presence changes the course of a cell that does not list it.
	Intrudes bool `yaml:"intrudes"`
	// Ownership is the clause that any other write breaks.
	Ownership string `yaml:"ownership"`
	// StaysUp is the clause that an exit or a panic breaks.
	StaysUp string `yaml:"staysUp"`
}

// Clause is one promise, owed by one role.
type Clause struct {
	ID     string `yaml:"id,required"`
	Role   string `yaml:"role,required"`
	Level  string `yaml:"level,required"`
	Source string `yaml:"source,required"`
	Text   string `yaml:"text,required"`
}

// Object is a Kubernetes object, or part of one, in JSON's types.
type Object = map[string]any

// fixture is an object or a list of steps, written once for many scenarios.
type fixture struct {
	// With holds the parameters and their defaults.
	With   map[string]any `yaml:"with"`
	Object yaml.Node      `yaml:"object"`
	Steps  []yaml.Node    `yaml:"steps"`
}

// Bundled returns a contract that is built into fleetproof.
func Bundled(name string) (*Contract, error) {
	read := func(file string) (File, error) {
		text, err := bundled.ReadFile(file)
		return File{path.Join("matrix", file), text}, err
	}
	file, err := read(path.Join("contracts", name, "contract.yaml"))
	if err != nil {
		return nil, fmt.Errorf("no contract %q is bundled", name)
	}
	contract, err := ParseContract(file)
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(bundled, path.Join("contracts", name, "scenarios", "*.yaml"))
	for i := 0; err == nil && i < len(names); i++ {
		if file, err = read(names[i]); err == nil {
			_, err = AddScenarios(file, contract)
		}
	}
	return contract, err
}

// ParseContract reads a contract, which has no scenarios yet.
func ParseContract(file File) (*Contract, error) {
	var parsed struct {
		Header      header             `yaml:",inline"`
		Contract    Contract           `yaml:",inline"`
		Fixtures    map[string]fixture `yaml:"fixtures"`
		Exploration exploration        `yaml:"exploration"`
	}
	source, err := file.only(KindContract, &parsed)
	if err != nil {
		return nil, err
	}
	contract := &parsed.Contract
	contract.source, contract.fixtures, contract.exploration = source, parsed.Fixtures, parsed.Exploration
	return contract, contract.validate()
}

func (c *Contract) validate() error {
	faults := []error{c.source.at("name").checkName("name", c.Name)}
	for i, clause := range c.Clauses {
		at := c.source.at("clauses", strconv.Itoa(i))
		faults = append(faults, at.checkName("id", clause.ID), at.Known("role", clause.Role, c.RoleNames()),
			at.Known("level", clause.Level, []string{Must, Should}))
		if slices.Index(c.clauseIDs(), clause.ID) != i {
			faults = append(faults, at.Errorf("clause %s is defined twice", clause.ID))
		}
	}
	for i, role := range c.Roles {
		at := c.source.at("roles", strconv.Itoa(i))
		faults = append(faults, at.checkName("role", role.Name))
		for _, kind := range slices.Concat(role.Reads, sortedKeys(role.Writes)) {
			faults = append(faults, at.Known("kind", kind, c.kindNames()))
		}
		for _, id := range []string{role.Ownership, role.StaysUp} {
			if role.Name != SchemaRole && c.Clause(id).Role != role.Name {
				faults = append(faults, at.Errorf("ownership and staysUp must each name a clause of role %s", role.Name))
			}
		}
	}
	for _, name := range sortedKeys(c.fixtures) {
		if fixture := c.fixtures[name]; fixture.Object.IsZero() == (len(fixture.Steps) == 0) {
			faults = append(faults, c.source.at("fixtures", name).Errorf("a fixture has either an object or steps"))
		}
	}
	return errors.Join(faults...)
}

// Clause returns the clause with an id, or the zero value.
func (c *Contract) Clause(id string) Clause { return find(c.Clauses, c.clauseIDs(), id) }

// Role returns the role with a name, or the zero value.
func (c *Contract) Role(name string) Role { return find(c.Roles, c.RoleNames(), name) }

// Kind returns the kind with a name, or the zero value.
func (c *Contract) Kind(name string) Kind { return find(c.Kinds, c.kindNames(), name) }

// RoleNames lists the roles in the contract's order.
func (c *Contract) RoleNames() []string {
	return namesOf(c.Roles, func(r Role) string { return r.Name })
}

func (c *Contract) clauseIDs() []string {
	return namesOf(c.Clauses, func(c Clause) string { return c.ID })
}
func (c *Contract) kindNames() []string {
	return namesOf(c.Kinds, func(k Kind) string { return k.Kind })
}

func namesOf[T any](items []T, nameOf func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	return names
}

func find[T any](items []T, names []string, name string) (found T) {
	if i := slices.Index(names, name); i >= 0 {
		found = items[i]
	}
	return found
}
