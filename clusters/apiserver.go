package clusters

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/fleetproof/fleetproof/clusters/internal/kind"
)

// APIServer holds settings for the API server of each cluster that a backend makes. Nil means none.
type APIServer struct {
	// Flags are kube-apiserver's, by their names without dashes in front.
	Flags map[string]string
	// FeatureGates go to the controller manager too.
	FeatureGates map[string]bool
	// RuntimeConfig turns API versions, such as resource.k8s.io/v1beta2, on or off.
	RuntimeConfig map[string]bool
}

var (
	flagName   = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	gateName   = regexp.MustCompile(`^([a-z]+:)?[A-Za-z][A-Za-z0-9]*$`)
	apiVersion = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*(/[a-z0-9]+){0,2}$`)
	neededAPI  = regexp.MustCompile(`^(api/(all|ga|v1)|v1|(apiextensions|admissionregistration|authentication|authorization|rbac\.authorization)\.k8s\.io/v1)(/|$)`)
)

var refusedFlags = []struct {
	names  *regexp.Regexp
	reason string
}{
	{regexp.MustCompile(`^((bind-|advertise-)?address|(secure-)?port|insecure-.*|peer-advertise-.*|permit-.*-sharing|endpoint-reconciler-type)$`),
		"the server has to stay at its own port on loopback"},
	{regexp.MustCompile(`^(etcd-.*|storage-backend)$`), "each cluster has an etcd of its own"},
	{regexp.MustCompile(`^(cert-dir|tls-(cert-file|private-key-file|sni-cert-key)|client-ca-file|token-auth-file|anonymous-auth|service-account-(key-file|signing-.*))$`),
		"fleetproof needs its own credentials to reach the server"},
	{regexp.MustCompile(`^authorization-(mode|config)$`), "a subject's rights are judged by RBAC"},
	{regexp.MustCompile(`^(watch-cache|enable-garbage-collector)$`), "a subject would be blamed for what it changes"},
	{regexp.MustCompile(`^(help|version)$`), "the server would not start"},
	{regexp.MustCompile(`^feature-gates$`), "give it under featureGates"},
	{regexp.MustCompile(`^runtime-config$`), "give it under runtimeConfig"},
}

// Check refuses settings that would move the server off loopback, or keep a run from using it.
// Whether a flag or a gate exists is for the server to say, as it starts.
func (a *APIServer) Check() error {
	if a == nil {
		return nil
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(a.Flags)) {
		if !flagName.MatchString(name) {
			faults = append(faults, fmt.Errorf("%q is not a flag's name, such as event-ttl", name))
		}
		for _, refused := range refusedFlags {
			if refused.names.MatchString(name) {
				faults = append(faults, fmt.Errorf("flag %s is refused: %s", name, refused.reason))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.FeatureGates)) {
		if !gateName.MatchString(name) {
			faults = append(faults, fmt.Errorf("%q is not a feature gate's name, such as WatchList", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.RuntimeConfig)) {
		if !apiVersion.MatchString(name) {
			faults = append(faults, fmt.Errorf("%q is not an API version, such as resource.k8s.io/v1beta2", name))
		} else if !a.RuntimeConfig[name] && neededAPI.MatchString(name) {
			faults = append(faults, fmt.Errorf("%s cannot be turned off: fleetproof needs it", name))
		}
	}
	return errors.Join(faults...)
}

// flags returns all the settings as values of kube-apiserver's flags.
func (a *APIServer) flags() map[string]string {
	flags := map[string]string{}
	if a == nil {
		return flags
	}
	maps.Copy(flags, a.Flags)
	for flag, switches := range map[string]map[string]bool{"feature-gates": a.FeatureGates, "runtime-config": a.RuntimeConfig} {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(switches)) {
			pairs = append(pairs, fmt.Sprintf("%s=%t", name, switches[name]))
		}
		if len(pairs) > 0 {
			flags[flag] = strings.Join(pairs, ",")
		}
	}
	return flags
}

// kindConfig returns a new one for each cluster, because kind writes to it.
func (a *APIServer) kindConfig() *v1alpha4.Cluster {
	if a == nil {
		return kind.Config(nil, nil, nil)
	}
	return kind.Config(a.Flags, a.FeatureGates, a.RuntimeConfig)
}
