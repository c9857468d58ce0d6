package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var effects = []Effect{HoldWatch, CutWatch, ExpireWatch, Partition, Conflict, TooManyRequests, ServerError, Timeout, LoseResponse, Crash, Pause}

// scriptCheck walks the steps in order, so that a name must be defined before it is used.
type scriptCheck struct {
	*Script
	at      Position
	current *Step
	// kinds and places hold the kind and the cluster of each saved object, and faults each named fault.
	kinds, places map[string]string
	faults        map[string]Effect
	// names holds those of the steps so far, and commands those of the commands in the background.
	names, commands []string
	// unfinished holds where each command began that no step has waited for yet.
	unfinished map[string]Position
	errors     []error
}

// validate also fills in the kind of each target that names a saved object, and each step's cluster.
func (s *Script) validate() error {
	check := &scriptCheck{Script: s, kinds: map[string]string{}, places: map[string]string{}, faults: map[string]Effect{}, unfinished: map[string]Position{}}
	s.Members = s.cell.Needs.Clusters.Members
	for i := range s.Steps {
		check.current = &s.Steps[i]
		check.step(s.Steps[i])
		s.Members, check.names = max(s.Members, MembersFor(s.Steps[i].Cluster)), append(check.names, s.Steps[i].Name)
	}
	check.allFinished()
	if s.Field != nil {
		check.at = s.cell.scenario.source.at("needs", fieldNeed)
		check.known("kind", s.Field.Kind, s.cell.Contract.kindNames())
	}
	if name := s.cell.scenario.text.SweepFrom; name != "" {
		check.at, s.SweepFrom = s.cell.scenario.source.at("sweepFrom"), max(slices.Index(check.names, name), 0)
		check.known("step", name, check.names)
	}
	if !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Checks() && step.Await == "" }) {
		check.at = s.cell.scenario.source.at("steps")
		check.require(false, "no step checks anything: add eventually, holds, never, converge or expect")
	}
	return errors.Join(check.errors...)
}

func (s Step) verbs() int {
	set := []bool{
		s.Create != nil, s.Patch != nil, s.Delete != nil, s.Eventually != nil, s.Holds != nil, s.Never != nil, s.Settle != nil,
		s.Converge != nil, s.Tell != nil, s.Fault != nil, s.Await != "", s.Lift != "", s.Restart != "", s.NoWrites != nil, s.Run != nil, s.Finish != nil,
	}
	return len(slices.DeleteFunc(set, func(isSet bool) bool { return !isSet }))
}

func (c *scriptCheck) require(holds bool, format string, arguments ...any) {
	if !holds {
		c.errors = append(c.errors, c.at.Errorf(format, arguments...))
	}
}

func (c *scriptCheck) known(sort, name string, known []string) {
	c.errors = append(c.errors, c.at.Known(sort, name, known))
}

func (c *scriptCheck) step(step Step) {
	c.at = step.Position
	c.errors = append(c.errors, c.at.checkName("step name", step.Name))
	c.known("clause", step.Clause, c.cell.Contract.clauseIDs())
	c.require(step.verbs() == 1, "a step has exactly one verb, and this has %d", step.verbs())
	c.require(step.Acts() || step.Fault != nil || !step.Optional, "optional goes with create, patch, delete, tell or fault")
	c.require(step.Copies == 0 || step.Acts(), "copies goes with create, patch, delete, tell or given")
	c.require(step.Otherwise == "" || step.Otherwise == "error", `otherwise can only be "error"`)
	c.savedNames(step.node)
	if step.Expect != "" {
		c.known("expect", step.Expect, []string{Accepted, Rejected, Warned, NotWarned})
		c.require(step.Acts() && step.Tell == nil && !step.Optional, "expect goes with a create, patch or delete that is not optional")
	}
	_, err := regexp.Compile(step.Saying)
	c.require(err == nil, "saying: %v", err)
	c.require(step.Saying == "" || step.Expect == Rejected || step.Expect == Warned, "saying goes with expect: Rejected or Warned")
	c.require(step.User == nil || (step.Acts() && step.Tell == nil), "user goes with create, patch or delete")
	switch {
	case step.Create != nil:
		written, _ := step.Create.Object["kind"].(string)
		kind := cmp.Or(c.cell.Contract.KindOf(step.Create.Object).Kind, written)
		c.kind(kind)
		c.sameGroup(step.Create.Object["apiVersion"], c.cell.Contract.Kind(kind))
		c.ownName(step.Create.Object)
		c.save(step.Create.As, kind)
	case step.Patch != nil:
		c.target(&step.Patch.Target, true)
		c.require((step.Patch.Merge == nil) != (step.Patch.Status == nil && step.Patch.Conditions == nil), "a patch has either merge, or status or conditions")
	case step.Delete != nil:
		c.target(step.Delete, true)
	case step.Expectation() != nil:
		c.expectation(step.Expectation(), step.Never != nil)
	case step.NoWrites != nil:
		c.noWrites(step.NoWrites)
	case step.Run != nil || step.Finish != nil:
		c.command(step)
	case step.Tell != nil:
		c.known("role under fakes", step.Tell.Role, sortedKeys(c.Fakes))
	case step.Fault != nil:
		c.fault(step.Fault)
	case step.Await != "":
		c.known("fault", step.Await, sortedKeys(c.faults))
		c.require(c.faults[step.Await].OnRequest(), "only a fault on a request can be awaited")
	case step.Lift != "":
		c.known("fault", step.Lift, sortedKeys(c.faults))
	case step.Restart != "":
		c.known("role under test", step.Restart, c.programRoles())
	}
}

var savedName = regexp.MustCompile(`(?:^|[^.\w'"])saved\.\??(\w+)`)

func (c *scriptCheck) savedNames(node *yaml.Node) {
	for _, match := range savedName.FindAllStringSubmatch(node.Value, -1) {
		c.known("saved object", match[1], slices.Concat(sortedKeys(c.kinds), sortedKeys(c.faults)))
	}
	for _, child := range node.Content {
		c.savedNames(child)
	}
}

func (c *scriptCheck) programRoles() []string {
	return slices.DeleteFunc(c.cell.Roles(), func(role string) bool { return role == SchemaRole })
}

func (c *scriptCheck) save(name, kind string) {
	if name != "" {
		c.require(identifier.MatchString(name), "a saved object is named with letters and digits, not %q", name)
		c.kinds[name], c.places[name] = kind, c.current.Cluster
	}
}

// kind also settles the step's cluster.
func (c *scriptCheck) kind(name string) {
	c.known("kind", name, c.cell.Contract.kindNames())
	kind := c.cell.Contract.Kind(name)
	c.current.Cluster = cmp.Or(c.current.Cluster, kind.Home())
	c.require(kind.Kind == "" || kind.LivesOn(c.current.Cluster), "the contract has no %s on cluster %q", name, c.current.Cluster)
	if !slices.Contains(c.Kinds, name) {
		c.Kinds = append(c.Kinds, name)
	}
}

// sameGroup lets an object be written in any version of its kind.
func (c *scriptCheck) sameGroup(apiVersion any, kind Kind) {
	text, _ := apiVersion.(string)
	c.require(text == "" || kind.Kind == "" || strings.Contains(text, "$(") || schema.FromAPIVersionAndKind(text, "").Group == kind.GroupVersionResource().Group,
		"apiVersion %s is of another group than the contract's %s, which is %s", text, kind.Kind, kind.APIVersion)
}

// ownName keeps a cell that runs beside others from making an object that they would all take for theirs.
func (c *scriptCheck) ownName(object Object) {
	metadata := fmt.Sprint(object["metadata"])
	c.require(!c.Concurrent() || strings.Contains(metadata, c.cell.Token()) || strings.Contains(metadata, "$(") || object["kind"] == "CustomResourceDefinition",
		"cells of contract %s run at once, so put $(cell) in the object's name or namespace, or set needs.alone", c.cell.Contract.Name)
}

// Concurrent reports whether the cell can run beside others.
func (s *Script) Concurrent() bool {
	return s.cell.Contract.Concurrent && !s.cell.Needs.Alone && !s.cell.Needs.NewClusters && len(s.cell.Measures) == 0 &&
		!slices.ContainsFunc(s.Steps, func(step Step) bool {
			return step.Fault != nil || step.Restart != "" || step.Run != nil || step.ReadsMetric()
		})
}

func (c *scriptCheck) target(target *Target, single bool) {
	if target.Of != "" {
		c.known("saved object", target.Of, sortedKeys(c.kinds))
		c.require(*target == Target{Of: target.Of}, "of stands in place of kind, namespace and name")
		c.require(cmp.Or(c.current.Cluster, c.places[target.Of]) == c.places[target.Of], "%s was saved on cluster %s", target.Of, c.places[target.Of])
		target.Kind, c.current.Cluster = c.kinds[target.Of], c.places[target.Of]
		return
	}
	c.kind(target.Kind)
	if single {
		c.require(target.Name != "", "name the object, or give of")
	}
}

func (c *scriptCheck) fault(fault *Fault) {
	c.known("effect", string(fault.Do), namesOf(effects, func(e Effect) string { return string(e) }))
	if fault.Do == Crash {
		c.known("role under test", fault.Role, c.programRoles())
	} else {
		c.known("role in this scenario", fault.Role, slices.Concat(c.programRoles(), sortedKeys(c.Fakes)))
	}
	if fault.Kind != "" || fault.Do.OnWatch() {
		c.kind(fault.Kind)
	}
	c.current.Cluster = cmp.Or(c.current.Cluster, Hub)
	if !c.cell.Needs.NewClusters {
		c.errors = append(c.errors, c.at.checkCluster(c.current.Cluster))
	}
	if fault.Verb != "" {
		c.known("verb", fault.Verb, faultVerbs)
	}
	c.require(fault.Do.OnRequest() || (fault.Verb == "" && fault.Nth == 0), "verb and nth go with a fault on a request")
	c.require(fault.Do != Partition || fault.Kind == "", "a partition takes no kind")
	if fault.Name != "" {
		c.require(identifier.MatchString(fault.Name), "a fault is named with letters and digits, not %q", fault.Name)
		c.faults[fault.Name] = fault.Do
	}
}
