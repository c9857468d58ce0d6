package plan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// longestTimer is the longest that a cell waits for one of the subject's timers without being asked to.
const longestTimer = 30 * time.Second

// markUnsupported keeps the first reason.
func (c *Case) markUnsupported(format string, arguments ...any) {
	if c.Unsupported == "" {
		c.Unsupported = fmt.Sprintf(format, arguments...)
	}
}

func defaultSettings(contracts []*contract.Contract) matrix.Settings {
	definitions := make([]*matrix.Contract, len(contracts))
	for i, definition := range contracts {
		definitions[i] = definition.Contract
	}
	return matrix.DefaultSettings(definitions...)
}

func (c *Case) meetSettings() {
	options, needs := c.Plan.Options, c.Cell.Needs
	c.Settings = c.Plan.defaults.With(c.Contract.Settings).With(options.Subject.Settings)
	wanted := matrix.Settings{}.With(needs.Settings)
	for name, least := range needs.AtLeast {
		wanted[name] = int64(max(least, c.Settings.Int(name)))
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !reflect.DeepEqual(wanted[name], c.Settings[name]) && len(c.Processes) > 0 && !slices.Contains(options.Subject.Adjustable, name) {
			c.markUnsupported("it needs the setting %s to be %v, and the subject's is %v and not adjustable", name, wanted[name], c.Settings[name])
		}
	}
	c.Settings = c.Settings.With(wanted)
	asked := options.Slow || slices.ContainsFunc(options.Filter.Cells, c.Cell.Matches)
	if timer := c.Settings.Duration(needs.Timer); timer > longestTimer && !asked {
		c.markUnsupported("it waits for the subject's %s of %s; ask for it with --slow or --cell", needs.Timer, timer)
	}
}

// meetClusters works out the clusters that the case needs, as far as that can be known before any has started.
func (c *Case) meetClusters() {
	needs := matrix.ClusterNeeds{Members: c.Script.Members}.With(c.Cell.Needs.Clusters)
	for _, process := range c.Processes {
		needs = needs.With(c.Plan.Subject.Needs)
		onMember := process.ClusterIn(c.Contract.Contract) == matrix.OnMember
		if process.ClusterIn(c.Contract.Contract) == matrix.OnMembers {
			needs.Members = max(needs.Members, 1)
		}
		if c.Cell.Needs.NewClusters && onMember && !strings.Contains(subject.TextOf(process), "${cluster.name}") {
			c.markUnsupported("it starts process %s on each new cluster, and that does not take ${cluster.name}", process.Name)
		} else if !onMember {
			needs.Members = max(needs.Members, matrix.MembersFor(subject.PlacesIn(process)...))
		}
	}
	c.Members, c.Collected = needs.Members, needs.GarbageCollection
	if have := len(c.Plan.Topology.Members); c.Members > have {
		c.markUnsupported("it needs %d member clusters, and the topology has %d", c.Members, have)
	}
	kinds := slices.Clone(c.Script.Kinds)
	for role := range c.Fakes {
		kinds = append(kinds, c.Contract.Role(role).Reads...)
	}
	for _, kind := range slices.Sorted(slices.Values(kinds)) {
		if crds, planned := c.Plan.CRDs[c.Contract]; planned && contract.LacksCRD(crds, c.Contract.Kind(kind)) {
			c.markUnsupported("it needs a CRD for %s, which the subject does not bring", kind)
		}
	}
}

// meetField goes by the CRDs that the run installs, where checks of steps go by the contract's own.
func (c *Case) meetField() {
	field := c.Script.Field
	if field == nil {
		return
	}
	lacks := func(crds contract.CRDs) bool {
		return match.Writable(field.Path, contract.SchemasIn(c.Contract, crds)(field.Kind)) != nil
	}
	if lacks(c.Plan.CRDs[c.Contract]) {
		c.markUnsupported("it needs the field %s, which the subject's %s lacks", field.Path, field.Kind)
	} else if lacks(c.Plan.FirstCRDs(c.Contract)) {
		c.markUnsupported("it needs the field %s, which the previous release's %s lacks", field.Path, field.Kind)
	}
}

// Homes lists the places at which a program starts with the cell. The hub stands in for a member in a cell that has none.
func (c *Case) Homes(runsOn string) (places []string) {
	switch {
	case runsOn == matrix.OnEach:
		return append([]string{matrix.Hub}, c.Homes(matrix.OnMembers)...)
	case runsOn == matrix.OnMembers:
		for n := range c.Members {
			places = append(places, matrix.Place(n+1))
		}
		return places
	case runsOn != matrix.OnMember:
		return []string{matrix.Hub}
	case c.Cell.Needs.NewClusters:
		return nil
	}
	return []string{matrix.Place(min(c.Members, 1))}
}

// HomesOf is Homes for a process of the subject.
func (c *Case) HomesOf(process *matrix.Process) []string {
	return c.Homes(process.ClusterIn(c.Contract.Contract))
}

// SharesClustersWith reports whether a case can use clusters that were prepared for the other.
func (c *Case) SharesClustersWith(other *Case) bool {
	return c.Contract.Name == other.Contract.Name && c.Cell.Needs.WithoutSetup == other.Cell.Needs.WithoutSetup &&
		slices.Equal(c.Plan.CRDs[c.Contract], other.Plan.CRDs[other.Contract])
}

// ClustersWanted covers the other cases of the contract too, so that their clusters start together.
func (c *Case) ClustersWanted() int { return 1 + max(c.Members, c.Plan.Members[c.Contract]) }

// KindsOn lists the kinds that the case needs a cluster to serve: those that its steps name there, and those that its actors read.
func (c *Case) KindsOn(place string) (kinds []string) {
	for _, step := range c.Script.Steps {
		var kind string
		switch {
		case step.Cluster != place:
		case step.Create != nil:
			kind = c.Contract.KindOf(step.Create.Object).Kind
		case step.Patch != nil:
			kind = step.Patch.Target.Kind
		case step.Delete != nil:
			kind = step.Delete.Kind
		case step.Expectation() != nil:
			kind = step.Expectation().Target.Kind
		}
		kinds = append(kinds, kind)
	}
	for _, roles := range c.Actors() {
		for _, role := range roles {
			kinds = append(kinds, slices.DeleteFunc(slices.Clone(c.Contract.Role(role).Reads), func(kind string) bool { return !c.Contract.Kind(kind).LivesOn(place) })...)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(kinds))), func(kind string) bool { return kind == "" })
}
