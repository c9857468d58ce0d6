package framework

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fleetproof/fleetproof/matrix"
)

// longestTimer is the longest that a cell waits for one of the subject's timers without being asked to.
const longestTimer = 30 * time.Second

// lacks makes the case unsupported, keeping the first reason.
func (c *Case) lacks(format string, arguments ...any) {
	if c.Unsupported == "" {
		c.Unsupported = fmt.Sprintf(format, arguments...)
	}
}

func defaultSettings(contracts []*Contract) matrix.Settings {
	definitions := make([]*matrix.Contract, len(contracts))
	for i, contract := range contracts {
		definitions[i] = contract.Contract
	}
	return matrix.DefaultSettings(definitions...)
}

func (c *Case) meetSettings() {
	options, needs := c.plan.options, c.cell.Needs
	c.settings = c.plan.defaults.With(c.contract.Settings).With(options.Subject.Settings)
	wanted := matrix.Settings{}.With(needs.Settings)
	for name, least := range needs.AtLeast {
		wanted[name] = int64(max(least, c.settings.Int(name)))
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !reflect.DeepEqual(wanted[name], c.settings[name]) && len(c.processes) > 0 && !slices.Contains(options.Subject.Adjustable, name) {
			c.lacks("it needs the setting %s to be %v, and the subject's is %v and not adjustable", name, wanted[name], c.settings[name])
		}
	}
	c.settings = c.settings.With(wanted)
	asked := options.Slow || slices.ContainsFunc(options.Filter.Cells, c.cell.Matches)
	if timer := c.settings.Duration(needs.Timer); timer > longestTimer && !asked {
		c.lacks("it waits for the subject's %s of %s; ask for it with --slow or --cell", needs.Timer, timer)
	}
}

// meetClusters works out the clusters that the case needs, as far as that can be known before any has started.
func (c *Case) meetClusters() {
	needs := matrix.ClusterNeeds{Members: c.script.Members}.With(c.cell.Needs.Clusters)
	for _, process := range c.processes {
		needs = needs.With(c.subject().Needs)
		if c.cell.Needs.NewClusters && process.Cluster == matrix.OnMember && !strings.Contains(textOf(process), "${cluster.name}") {
			c.lacks("it starts process %s on each new cluster, and that does not take ${cluster.name}", process.Name)
		} else if process.Cluster != matrix.OnMember {
			needs.Members = max(needs.Members, matrix.MembersFor(placesIn(process)...))
		}
	}
	c.members, c.collected = needs.Members, needs.GarbageCollection
	if have := len(c.plan.options.Topology.Members); c.members > have {
		c.lacks("it needs %d member clusters, and the topology has %d", c.members, have)
	}
	kinds := slices.Clone(c.script.Kinds)
	for role := range c.fakes {
		kinds = append(kinds, c.contract.Role(role).Reads...)
	}
	for _, kind := range slices.Sorted(slices.Values(kinds)) {
		if crds, planned := c.plan.crds[c.contract]; planned && lacksCRD(crds, c.contract.Kind(kind)) {
			c.lacks("it needs a CRD for %s, which the subject does not bring", kind)
		}
	}
}

// unmetOn says which of the case's needs these clusters do not meet, if any.
func (c *Case) unmetOn(hosts []*host) string {
	if c.cell.Needs.NewClusters && hosts[0].Shared {
		return "it brings up new clusters, which this backend cannot"
	}
	for _, h := range hosts[:1+c.members] {
		if oldest := c.cell.Needs.Kubernetes; oldest != "" {
			if have, err := version.ParseMajorMinor(h.version); err != nil || have.LessThan(version.MustParseMajorMinor(oldest)) {
				return fmt.Sprintf("it needs Kubernetes %s, and cluster %s has %s", oldest, h.Name, h.version)
			}
		}
		if slices.Contains(c.collected, h.place) && !h.HasControllers && !h.Local() {
			return fmt.Sprintf("it needs a garbage collector, which cluster %s lacks", h.Name)
		}
		for _, process := range c.processes {
			if reason := c.cannotRun(process, h); reason != "" && slices.Contains(c.homesOf(process), h.place) {
				return reason
			}
		}
	}
	return ""
}

func (c *Case) cannotRun(process *matrix.Process, h *host) string {
	contested := slices.ContainsFunc(process.Roles, func(role string) bool { return c.contract.Role(role).ControlPlane })
	switch {
	case len(process.Manifests) > 0 && !h.HasControllers:
		return fmt.Sprintf("process %s is deployed as Pods, which cluster %s cannot run; use --backend kind or existing", process.Name, h.Name)
	case len(process.Webhooks) > 0 && !h.Local():
		return fmt.Sprintf("process %s serves webhooks on loopback, which cluster %s cannot reach", process.Name, h.Name)
	case contested && h.HasControllers && !process.BuiltIn:
		return fmt.Sprintf("the controller manager of cluster %s would do the work of process %s", h.Name, process.Name)
	case process.BuiltIn && !h.HasControllers && !h.Local():
		return fmt.Sprintf("it tests the controller manager, which cluster %s lacks", h.Name)
	case !bypassesTap(process, h):
	case slices.ContainsFunc(c.script.Steps, func(step matrix.Step) bool {
		return slices.Contains(process.Roles, step.Restart) || (step.Fault != nil && slices.Contains(process.Roles, step.Fault.Role))
	}):
		return fmt.Sprintf("it needs the tap, which process %s does not go through", process.Name)
	}
	return ""
}

func bypassesTap(process *matrix.Process, h *host) bool {
	return len(process.Manifests) > 0 || (process.BuiltIn && h.HasControllers)
}

// homes lists the places at which a program starts with the cell. The hub stands in for a member in a cell that has none.
func (c *Case) homes(runsOn string) (places []string) {
	switch {
	case runsOn == matrix.OnEach:
		for n := range 1 + c.members {
			places = append(places, matrix.Place(n))
		}
		return places
	case runsOn != matrix.OnMember:
		return []string{matrix.Hub}
	case c.cell.Needs.NewClusters:
		return nil
	}
	return []string{matrix.Place(min(c.members, 1))}
}

func (c *Case) homesOf(process *matrix.Process) []string { return c.homes(process.Cluster) }

// furnishesLike reports whether two cases can use the same sites.
func (c *Case) furnishesLike(other *Case) bool {
	return c.contract.Name == other.contract.Name && c.cell.Needs.WithoutSetup == other.cell.Needs.WithoutSetup &&
		slices.Equal(c.plan.crds[c.contract], other.plan.crds[other.contract])
}
