package subject

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
)

// reference matches ${NAME}, and $${ which stands for ${.
var reference = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)

// Values resolves the references in a subject file. A name with a dot is the harness's; any other is the environment's.
type Values struct {
	Settings matrix.Settings
	Harness  map[string]string
	Getenv   func(name string) string
	// Address returns the free loopback address that goes by a name.
	Address func(name string) (string, error)
}

// AccessNames are what a process may need to reach a cluster without a kubeconfig.
var AccessNames = []string{"kubeconfig", "url", "tokenFile", "caFile"}

// webhookNames are what a process needs to serve webhooks.
var webhookNames = []string{"address", "port", "certDir"}

// ControllerManager is the reference to a kube-controller-manager that fits the cluster.
const ControllerManager = "fleetproof.controllerManager"

// Placeholders resolves what is not known before a process starts to something harmless. The process may be nil.
func Placeholders(settings matrix.Settings, process *matrix.Process) Values {
	v := Values{Settings: settings, Getenv: os.Getenv, Harness: map[string]string{}, Address: func(string) (string, error) { return "127.0.0.1:1", nil }}
	if process == nil {
		return v
	}
	v.Harness["cluster.name"], v.Harness[ControllerManager] = "name", "/bin/sh"
	for _, place := range append(PlacesIn(process), "cluster", matrix.Hub, matrix.Place(1)) {
		for _, name := range AccessNames {
			v.Harness[place+"."+name] = name
		}
	}
	for i := 0; i < len(webhookNames); i++ {
		v.Harness["webhook."+webhookNames[i]] = webhookNames[i]
	}
	return v
}

// TextOf returns all of a process that can hold references.
func TextOf(process *matrix.Process) string {
	return fmt.Sprint(process.Command, PreviousCommand(process), process.Env, process.Readiness, process.Metrics)
}

var placeReference = regexp.MustCompile(`\$\{(hub|member-[1-9])\.`)

// PlacesIn lists the clusters that a process's references name.
func PlacesIn(process *matrix.Process) (places []string) {
	for _, match := range placeReference.FindAllStringSubmatch(TextOf(process), -1) {
		places = append(places, match[1])
	}
	return places
}

// Expand returns a text with its references resolved.
func (v Values) Expand(text string) (string, error) {
	var faults []error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name, closed := strings.CutSuffix(match[2:], "}")
		value, err := v.lookUp(name)
		if !closed {
			err = fmt.Errorf("%s lacks its closing brace", match)
		}
		faults = append(faults, err)
		return value
	})
	return expanded, errors.Join(faults...)
}

func (v Values) lookUp(name string) (string, error) {
	family, member, dotted := strings.Cut(name, ".")
	switch {
	case !dotted && v.Getenv(name) == "":
		return "", fmt.Errorf("the environment variable %s is not set", name)
	case !dotted:
		return v.Getenv(name), nil
	case name == "fleetproof.executable":
		return os.Executable()
	case family == "address":
		return v.Address(member)
	case family == "setting" && v.Settings[member] != nil:
		return v.Settings.Text(member), nil
	case v.Harness[name] != "":
		return v.Harness[name], nil
	}
	known := append(slices.Sorted(maps.Keys(v.Harness)), "fleetproof.executable", "address.NAME")
	for _, setting := range slices.Sorted(maps.Keys(v.Settings)) {
		known = append(known, "setting."+setting)
	}
	return "", errors.New(suggest.Unknown("reference", name, known))
}

// ServesWebhooks is true for a process that has webhook configurations, or that is told where to serve, as for conversion alone.
func ServesWebhooks(process *matrix.Process) bool {
	return len(process.Webhooks) > 0 || strings.Contains(TextOf(process), "${webhook.")
}
