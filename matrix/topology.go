package matrix

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Contracts, scenarios and subjects call clusters by their place in the topology: Hub, then member-1, member-2 and so on.
const (
	Hub = "hub"
	// OnMember runs a role's program on the first member, or on each cluster that a cell builds.
	OnMember = "member"
	// OnMembers runs one copy of a role's program for every member.
	OnMembers = "members"
	// OnEach runs one copy of a role's program for every cluster.
	OnEach = "each"
)

// Place returns what the nth cluster of a topology is called. The hub is the zeroth.
func Place(n int) string {
	if n == 0 {
		return Hub
	}
	return fmt.Sprintf("member-%d", n)
}

var memberPlace = regexp.MustCompile(`^member-([1-9])$`)

// MembersFor is how many members a topology needs to have every one of these places.
func MembersFor(places ...string) (members int) {
	for _, place := range places {
		if match := memberPlace.FindStringSubmatch(place); match != nil {
			n, _ := strconv.Atoi(match[1])
			members = max(members, n)
		}
	}
	return members
}

func (p Position) checkCluster(place string) error {
	if place == Hub || memberPlace.MatchString(place) {
		return nil
	}
	return p.Errorf("a cluster is hub, or member-1 to member-9, not %q", place)
}

// ClusterNeeds are what a cell requires of its clusters.
type ClusterNeeds struct {
	// Members is the least number of member clusters. Any that a step names is needed anyway.
	Members int `yaml:"members"`
	// GarbageCollection lists the clusters that need a garbage collector and a namespace controller.
	GarbageCollection []string `yaml:"garbageCollection"`
}

// With returns what meets both sets of needs.
func (n ClusterNeeds) With(other ClusterNeeds) ClusterNeeds {
	collected := slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.GarbageCollection, other.GarbageCollection))))
	return ClusterNeeds{Members: max(n.Members, other.Members, MembersFor(collected...)), GarbageCollection: collected}
}

func (n ClusterNeeds) check(at Position) error {
	faults := []error{at.checkCluster(Place(n.Members))}
	for _, place := range n.GarbageCollection {
		faults = append(faults, at.checkCluster(place))
	}
	return errors.Join(faults...)
}

// Topology is a hub and its named members.
type Topology struct {
	Hub     Cluster   `yaml:"hub"`
	Members []Cluster `yaml:"members"`
	// Kubeconfig is where the backend existing finds contexts. Empty means KUBECONFIG, or else ~/.kube/config.
	Kubeconfig string `yaml:"kubeconfig"`
	// AllowOccupied lets the backend existing use a cluster that already has claims, member clusters or the like.
	AllowOccupied bool `yaml:"allowOccupied"`
	// APIServer holds settings for every cluster's API server, for the backends envtest and kind.
	APIServer *APIServer `yaml:"apiServer"`
}

// APIServer holds settings of kube-apiserver.
type APIServer struct {
	// Flags are given by their names without dashes in front, such as event-ttl.
	Flags map[string]string `yaml:"flags"`
	// FeatureGates go to the controller manager too.
	FeatureGates map[string]bool `yaml:"featureGates"`
	// RuntimeConfig turns API versions, such as resource.k8s.io/v1beta2, on or off.
	RuntimeConfig map[string]bool `yaml:"runtimeConfig"`

	Position Position `yaml:"-"`
}

// APIServerFlags returns the topology's settings as sorted --flag=value strings, or nil if it has none.
func (t *Topology) APIServerFlags() (flags []string) {
	if t.APIServer == nil {
		return nil
	}
	for name, value := range t.APIServer.Flags {
		flags = append(flags, "--"+name+"="+value)
	}
	for flag, switches := range map[string]map[string]bool{"--feature-gates=": t.APIServer.FeatureGates, "--runtime-config=": t.APIServer.RuntimeConfig} {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(switches)) {
			pairs = append(pairs, fmt.Sprintf("%s=%t", name, switches[name]))
		}
		if len(pairs) > 0 {
			flags = append(flags, flag+strings.Join(pairs, ","))
		}
	}
	slices.Sort(flags)
	return flags
}

// Cluster is one cluster of a topology.
type Cluster struct {
	// Name defaults to the cluster's place.
	Name string `yaml:"name"`
	// Image is the node image, for the backend kind.
	Image string `yaml:"image"`
	// Context names a kubeconfig context, for the backend existing.
	Context string `yaml:"context"`
	// URL replaces the context's server, or stands alone for a server that needs no credentials.
	URL string `yaml:"url"`

	Position Position `yaml:"-"`
}

// DefaultTopology is a hub and two members.
func DefaultTopology() *Topology {
	return &Topology{Hub: Cluster{Name: Hub}, Members: []Cluster{{Name: Place(1)}, {Name: Place(2)}}}
}

// Clusters returns the hub and then the members.
func (t *Topology) Clusters() []Cluster { return slices.Concat([]Cluster{t.Hub}, t.Members) }

type topologyText struct {
	Header   header   `yaml:",inline"`
	Topology Topology `yaml:",inline"`
}

// ParseTopology reads a topology file.
func ParseTopology(file File) (*Topology, error) {
	const longestName = 30
	var parsed topologyText
	source, err := file.only(KindTopology, &parsed)
	if err != nil {
		return nil, err
	}
	t := &parsed.Topology
	if t.APIServer != nil {
		t.APIServer.Position = source.at("apiServer")
	}
	var faults []error
	var names []string
	for n := range len(t.Members) + 1 {
		cluster, at := &t.Hub, source.at("hub")
		if n > 0 {
			cluster, at = &t.Members[n-1], source.at("members", strconv.Itoa(n-1))
		}
		if cluster.Position = at; cluster.Name == "" {
			cluster.Name = Place(n)
		}
		if len(validation.IsDNS1123Label(cluster.Name)) > 0 || len(cluster.Name) > longestName {
			faults = append(faults, at.Errorf("a cluster's name is up to %d lower-case letters, digits and dashes, not %q", longestName, cluster.Name))
		}
		if slices.Contains(names, cluster.Name) {
			faults = append(faults, at.Errorf("two clusters are named %s", cluster.Name))
		}
		names = append(names, cluster.Name)
	}
	return t, errors.Join(faults...)
}
