package matrix

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Process is one program of a subject. It has either Command or Manifests.
type Process struct {
	// Name defaults to the first role.
	Name string `yaml:"name"`
	// Roles is empty for a helper, which runs whenever another process does.
	Roles []string `yaml:"roles"`
	// Cluster is where KUBECONFIG points: hub, member or each. It defaults to that of the first role.
	Cluster string `yaml:"cluster"`

	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
	// Previous is the release that verify --upgrade starts each cell on.
	Previous *Release `yaml:"previous"`
	// CleanEnv gives the program an empty home folder, and of fleetproof's environment only PATH.
	CleanEnv bool `yaml:"cleanEnv"`
	// Readiness is a URL that answers 200 once the program is ready.
	Readiness string `yaml:"readiness"`
	// Metrics is a URL with controller-runtime's work queue metrics. It makes settling quicker.
	Metrics string `yaml:"metrics"`
	// BuiltIn tests a cluster's own controller manager in place of Command, where it has one.
	BuiltIn bool `yaml:"builtIn"`
	// ServiceAccount is the NAMESPACE/NAME whose rights the process has. Empty means an admin's.
	ServiceAccount string `yaml:"serviceAccount"`
	// RBAC grants those rights.
	RBAC Manifests `yaml:"rbac" values:"kubectl"`
	// Webhooks holds webhook configurations, which are pointed at ${webhook.address} while the process runs.
	Webhooks Manifests `yaml:"webhooks" values:"kubectl"`

	// Manifests deploy the program into its cluster.
	Manifests Manifests `yaml:"manifests" values:"kubectl"`
	// Images are local ones that the manifests use.
	Images []string `yaml:"images"`
	// FieldManager is the name that a deployed program writes under, by which its writes are told from others'.
	// With BuiltIn it defaults to kube-controller-manager.
	FieldManager string `yaml:"fieldManager"`

	Position Position `yaml:"-"`

	// defaultCluster is true if Cluster comes from the first role.
	defaultCluster bool
}

// Release is what an earlier release of a process has in place of the present one's.
type Release struct {
	Command []string `yaml:"command,required"`
	// CRDs is a file or folder of definitions. Empty means that they have not changed.
	CRDs string `yaml:"crds"`
}

// ClusterIn returns where the process runs in a contract's cells. Roles belong to their contract,
// so two contracts may put roles of the same name on different clusters.
func (p *Process) ClusterIn(contract *Contract) string {
	if p.defaultCluster && contract.Role(p.Roles[0]).Name != "" {
		return cmp.Or(contract.Role(p.Roles[0]).Cluster, Hub)
	}
	return p.Cluster
}

// Manifests is a list of which each item is the path of a file or folder, or an Object.
type Manifests []any

func (m Manifests) check(at Position) error {
	for _, item := range m {
		_, isObject := item.(Object)
		if path, _ := item.(string); path == "" && !isObject {
			return at.Errorf("each item is the path of a file or folder of manifests, or an object")
		}
	}
	return nil
}

func (s *Subject) checkProcesses(contracts []*Contract) error {
	if s.CRDs == "" && !slices.ContainsFunc(s.Processes, func(p Process) bool { return len(p.Roles) > 0 }) {
		return s.At("processes").Errorf("a subject needs crds, a process with roles, or both")
	}
	known := map[string][]Role{}
	for _, contract := range contracts {
		for _, role := range contract.Roles {
			if role.Name != SchemaRole && contract.Owes(role.Name) {
				known[role.Name] = append(known[role.Name], role)
			}
		}
	}
	var faults []error
	var names, roles []string
	for i := range s.Processes {
		process := &s.Processes[i]
		at := func(key string) Position { return s.source.at("processes", strconv.Itoa(i), key) }
		process.Position = s.source.at("processes", strconv.Itoa(i))
		for _, role := range process.Roles {
			faults = append(faults, at("roles").Known("role", role, sortedKeys(known)))
			if slices.Contains(roles, role) {
				faults = append(faults, at("roles").Errorf("role %s is played twice", role))
			}
			if process.BuiltIn && !slices.ContainsFunc(known[role], func(r Role) bool { return r.ControlPlane }) {
				faults = append(faults, at("builtIn").Errorf("no cluster's own controller manager plays role %s", role))
			}
			process.Name, roles = cmp.Or(process.Name, role), append(roles, role)
		}
		if process.defaultCluster = process.Cluster == "" && len(process.Roles) > 0; process.defaultCluster {
			for _, role := range known[process.Roles[0]] {
				process.Cluster = role.Cluster
			}
		}
		process.Cluster = cmp.Or(process.Cluster, Hub)
		faults = append(faults, process.check(at))
		if slices.Contains(names, process.Name) {
			faults = append(faults, process.Position.Errorf("two processes are named %s", process.Name))
		}
		names = append(names, process.Name)
	}
	return errors.Join(faults...)
}

func (p *Process) check(at func(key string) Position) error {
	if p.Name == "" {
		return p.Position.Errorf(`a process needs "roles", or a "name" if it is a helper`)
	}
	faults := []error{
		p.Position.checkName("name", p.Name), at("cluster").Known("cluster", p.Cluster, []string{Hub, OnMember, OnMembers, OnEach}),
		p.RBAC.check(at("rbac")), p.Webhooks.check(at("webhooks")), p.Manifests.check(at("manifests")),
	}
	require := func(holds bool, key, message string) {
		if !holds {
			faults = append(faults, at(key).Errorf("%s", message))
		}
	}
	deployed := len(p.Manifests) > 0
	local := len(p.Env)+len(p.RBAC)+len(p.Webhooks) > 0 || p.Readiness+p.Metrics+p.ServiceAccount != "" || p.BuiltIn
	namespace, account, _ := strings.Cut(p.ServiceAccount, "/")
	require(deployed != (len(p.Command) > 0), "command", `a process needs either "command" or "manifests"`)
	require(!deployed || !local, "manifests", "env, readiness, metrics, builtIn, serviceAccount, rbac and webhooks go with command, not with manifests")
	require(p.Previous == nil || (!deployed && !p.BuiltIn && len(p.Previous.Command) > 0), "previous", "previous needs a command, and goes with neither manifests nor builtIn")
	require(!deployed || !p.CleanEnv, "cleanEnv", "cleanEnv goes with command, not with manifests")
	require(!deployed || p.FieldManager != "", "manifests", `a deployed process needs "fieldManager", the name that it writes under in managedFields`)
	require(deployed || (len(p.Images) == 0 && (p.FieldManager == "" || p.BuiltIn)), "command", "images and fieldManager go with manifests, not with command; fieldManager also goes with builtIn")
	require(p.ServiceAccount == "" || (namespace != "" && account != ""), "serviceAccount", "serviceAccount is NAMESPACE/NAME")
	require(p.ServiceAccount != "" || len(p.RBAC) == 0, "rbac", "rbac needs serviceAccount, or the process would still run as admin")
	return errors.Join(faults...)
}
