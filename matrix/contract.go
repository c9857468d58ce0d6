package matrix

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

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
	// Provisional marks a contract that upstream has only proposed. It applies only to a subject that lists it.
	Provisional bool `yaml:"provisional"`
	// Concurrent lets cells run at once, unless they have faults or need to be alone.
	// Each such cell puts $(cell) in the name or the namespace of every object that it makes.
	Concurrent bool `yaml:"concurrent"`
	// Needs are added to those of every cell.
	Needs ClusterNeeds `yaml:"needs"`
	// Kinds are the objects that the contract is about. Only they have a history.
	Kinds   []Kind   `yaml:"kinds,required"`
	Roles   []Role   `yaml:"roles,required"`
	Clauses []Clause `yaml:"clauses,required"`
	// Settings are what a scenario cannot guess about a subject, with their defaults.
	Settings Settings `yaml:"settings"`
	// Setup holds objects that are created once and outlast cells.
	Setup []SetupObject `yaml:"setup"`
	// Invariants are judged over the history of every cell.
	Invariants []Invariant `yaml:"invariants"`
	// ConvergenceRules say when nothing is left to do. The step converge waits until all hold, and exploration ends with it.
	ConvergenceRules []Invariant `yaml:"convergence"`
	// Mutants are misbehaviours that the tap gives the real subject, to show that the scenarios catch them.
	Mutants []Mutant `yaml:"mutants"`

	Scenarios []*Scenario `yaml:"-"`
	// Warnings name what is probably a mistake in the contract's folder.
	Warnings []string `yaml:"-"`

	source      document
	fixtures    map[string]fixture
	exploration exploration
	// combinations counts those of every scenario that has been read.
	combinations int
	readsMetrics bool
}

// Kind is a kind of Kubernetes object.
type Kind struct {
	APIVersion string `yaml:"apiVersion,required"`
	// Kind is how the contract refers to it. Where two groups have a kind of one name, reading
	// the contract adds the group as kubectl does, as in Cluster.db.example.com.
	Kind       string `yaml:"kind,required"`
	Resource   string `yaml:"resource,required"`
	Namespaced bool   `yaml:"namespaced"`
	// Heartbeats are names of fields whose change alone is not activity.
	Heartbeats []string `yaml:"heartbeats"`
	// Varies are dotted paths of fields that a fault may rightly change, and that a role's sameEnd therefore ignores.
	Varies []string `yaml:"varies"`
	// Clusters are those that have the kind. Empty means the hub, and the first is where a step looks by default.
	Clusters []string `yaml:"clusters"`
	// Optional is true for a kind that a subject's CRDs may lack. The cells that use it are then unsupported.
	Optional bool `yaml:"optional"`
	// Transient is true for a kind whose CRD a cell creates.
	Transient bool `yaml:"transient"`
	// Outlasts names a kind of which teardown has to be rid before it deletes this one.
	Outlasts string `yaml:"outlasts"`
	// Occupies is true for a kind whose objects show that a cluster is in use.
	Occupies bool `yaml:"occupies"`
	// Implicit is true for the kind Event where only an expectation's about has brought it in. Any role may write it.
	Implicit bool `yaml:"-"`
}

// SetupObject is an object that outlasts cells, and the cluster that it goes on.
type SetupObject struct {
	// Cluster defaults to the hub.
	Cluster string `yaml:"cluster"`
	Object  Object `yaml:"object,required" values:"kubectl"`
}

// Home is the cluster on which a step looks for the kind by default.
func (k Kind) Home() string { return append(slices.Clip(k.Clusters), Hub)[0] }

// LivesOn reports whether a cluster has the kind.
func (k Kind) LivesOn(cluster string) bool {
	return cluster == k.Home() || slices.Contains(k.Clusters, cluster)
}

// GroupVersionKind returns the kind as its objects give it.
func (k Kind) GroupVersionKind() schema.GroupVersionKind {
	name, _, _ := strings.Cut(k.Kind, ".")
	return schema.FromAPIVersionAndKind(k.APIVersion, name)
}

// GroupVersionResource returns the kind's place in the API.
func (k Kind) GroupVersionResource() schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(k.APIVersion, k.Kind).GroupVersion().WithResource(k.Resource)
}

// Role is one party to a contract.
type Role struct {
	Name string `yaml:"name,required"`
	// Cluster is where the role's program runs: hub (the default), member, members or each.
	Cluster string `yaml:"cluster"`
	// ControlPlane is true for a role that a whole cluster's own controller manager plays.
	ControlPlane bool `yaml:"controlPlane"`
	// Builds names the kind of which each object that the role creates stands for a real cluster.
	Builds string `yaml:"builds"`
	// Reads are the kinds that a program must list or watch before it counts as running.
	Reads []string `yaml:"reads"`
	// Writes gives, for each kind, the dotted field paths that the role owns, or "*" for all, and maybe "create" and "delete".
	// A path that ends in ".+" lets it add entries there and change those. It owns the spec of what it creates, and may delete that.
	Writes map[string][]string `yaml:"writes"`
	// Intrudes is true for a role whose mere presence changes the course of a cell that does not list it.
	Intrudes bool `yaml:"intrudes"`
	// Ownership is the clause that any other write breaks. Without one, the role's writes are not judged.
	Ownership string `yaml:"ownership"`
	// WritesNothingElse makes a write to a kind that the contract does not list break Ownership too. Events and leases stay allowed.
	WritesNothingElse bool `yaml:"writesNothingElse"`
	// StaysUp is the clause that an exit or a panic breaks. Without one, those make the cell an error.
	StaysUp string `yaml:"staysUp"`
	// Rests is the clause that writing in a loop breaks. Without one, that makes the cell an error.
	Rests string `yaml:"rests"`
	// SameEnd is the clause that is broken if a fault of the sweep changes how a cell ends, or what the subject makes and deletes in it.
	SameEnd string `yaml:"sameEnd"`
	// Command is true for a role whose program a step runs to its end, such as a kubectl plugin.
	Command bool `yaml:"command"`
	// MessagesPerCell is true if a message to the role's fake concerns only the objects of the cell that sends it.
	// Such a cell can then run at the same time as others.
	MessagesPerCell bool `yaml:"messagesPerCell"`
	// Fake plays the role in the cells that list it under fakes.
	Fake *RoleFake `yaml:"fake"`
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

	file string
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
		faults = append(faults, at.checkName("role", role.Name), at.Known("cluster", cmp.Or(role.Cluster, Hub), []string{Hub, OnMember, OnMembers, OnEach}))
		if role.Builds != "" {
			faults = append(faults, at.Known("kind", role.Builds, c.kindNames()))
		}
		for _, kind := range slices.Concat(role.Reads, sortedKeys(role.Writes)) {
			faults = append(faults, at.Known("kind", kind, c.kindNames()))
		}
		if role.WritesNothingElse && role.Ownership == "" {
			faults = append(faults, at.Errorf("writesNothingElse needs ownership, the clause that such a write breaks"))
		}
		for _, id := range []string{role.Ownership, role.StaysUp} {
			if id != "" && c.Clause(id).Role != role.Name {
				faults = append(faults, at.Errorf("ownership and staysUp must each name a clause of role %s", role.Name))
			}
		}
		for _, id := range []string{role.Rests, role.SameEnd} {
			if id != "" && c.Clause(id).Role != role.Name {
				faults = append(faults, at.Errorf("rests and sameEnd must each name a clause of role %s", role.Name))
			}
		}
	}
	for _, name := range sortedKeys(c.fixtures) {
		if fixture := c.fixtures[name]; fixture.Object.IsZero() == (len(fixture.Steps) == 0) {
			faults = append(faults, c.source.at("fixtures", name).Errorf("a fixture has either an object or steps"))
		}
	}
	return errors.Join(errors.Join(faults...), c.checkKinds(), c.checkInvariants(), c.checkFakes(), c.checkMutants(), c.checkMoves(), c.Needs.check(c.source.at("needs")))
}

func (c *Contract) checkKinds() error {
	var faults []error
	for i, kind := range c.Kinds {
		at := c.source.at("kinds", strconv.Itoa(i))
		for _, cluster := range kind.Clusters {
			faults = append(faults, at.checkCluster(cluster))
		}
		if kind.Outlasts != "" {
			faults = append(faults, at.Known("kind", kind.Outlasts, c.kindNames()[:i]))
		}
		if slices.Index(c.kindNames(), kind.Kind) != i {
			faults = append(faults, at.Errorf("kind %s is listed twice", kind.Kind))
		}
	}
	for i := range c.Setup {
		c.Setup[i].Cluster = cmp.Or(c.Setup[i].Cluster, Hub)
		faults = append(faults, c.source.at("setup", strconv.Itoa(i)).checkCluster(c.Setup[i].Cluster))
	}
	return errors.Join(faults...)
}

// At returns the position of the value at a path of keys and list indexes in the contract's file.
func (c *Contract) At(path ...string) Position { return c.source.at(path...) }

// Owes reports whether a role has any clause. One that has none is only ever played by its fake.
func (c *Contract) Owes(role string) bool {
	return slices.ContainsFunc(c.Clauses, func(clause Clause) bool { return clause.Role == role })
}

// Clause returns the clause with an id, or the zero value.
func (c *Contract) Clause(id string) Clause {
	return find(c.Clauses, func(clause Clause) bool { return clause.ID == id })
}

// Role returns the role with a name, or the zero value.
func (c *Contract) Role(name string) Role {
	return find(c.Roles, func(role Role) bool { return role.Name == name })
}

// Kind returns the kind with a name, or the zero value.
func (c *Contract) Kind(name string) Kind {
	return find(c.Kinds, func(kind Kind) bool { return kind.Kind == name })
}

// KindOf returns the kind of an object, or the zero value. The object needs an apiVersion only where its kind's name is ambiguous.
func (c *Contract) KindOf(object Object) Kind {
	apiVersion, _ := object["apiVersion"].(string)
	name, _ := object["kind"].(string)
	if qualified := c.Kind(schema.FromAPIVersionAndKind(apiVersion, name).GroupKind().String()); qualified.Kind != "" {
		return qualified
	}
	return c.Kind(name)
}

// qualifyKinds adds the group to each name that kinds of several groups have. The core group has no name to add.
func (c *Contract) qualifyKinds() {
	written := slices.Clone(c.Kinds)
	for i, kind := range written {
		if slices.ContainsFunc(written, func(other Kind) bool {
			return other.Kind == kind.Kind && other.GroupVersionKind().Group != kind.GroupVersionKind().Group
		}) {
			c.Kinds[i].Kind = kind.GroupVersionKind().GroupKind().String()
		}
	}
}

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

func find[T any](items []T, wanted func(T) bool) (found T) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		found = items[i]
	}
	return found
}
