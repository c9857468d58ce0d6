package framework

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Subject is a subject file, and where its relative paths start.
type Subject struct {
	*matrix.Subject
	// Dir is also the working directory of the subject's processes.
	Dir string
	// CRDFolder, when set, replaces the CRDs that the file names.
	CRDFolder string
	// InProcess holds the Go function that runs in place of each named process's command.
	InProcess map[string]Controller
}

func (s Subject) plays(role string) *matrix.Process {
	for i := range s.Processes {
		if slices.Contains(s.Processes[i].Roles, role) {
			return &s.Processes[i]
		}
	}
	return nil
}

// reference matches ${NAME}, and $${ which stands for ${.
var reference = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)

// values resolves the references in a subject file. A name with a dot is the harness's; any other is the environment's.
type values struct {
	settings matrix.Settings
	harness  map[string]string
	getenv   func(name string) string
	// address returns the free loopback address that goes by a name.
	address func(name string) (string, error)
}

// accessNames are what a process may need to reach a cluster without a kubeconfig.
var accessNames = []string{"kubeconfig", "url", "tokenFile", "caFile"}

// controllerManager is the reference to a kube-controller-manager that fits the cluster.
const controllerManager = "fleetproof.controllerManager"

// placeholders resolves what is not known before a process starts to something harmless. The process may be nil.
func placeholders(settings matrix.Settings, process *matrix.Process) values {
	v := values{settings: settings, getenv: os.Getenv, harness: map[string]string{}, address: func(string) (string, error) { return "127.0.0.1:1", nil }}
	if process == nil {
		return v
	}
	v.harness["cluster.name"], v.harness[controllerManager] = "name", "/bin/sh"
	for _, place := range append(placesIn(process), "cluster", matrix.Hub, matrix.Place(1)) {
		for _, name := range accessNames {
			v.harness[place+"."+name] = name
		}
	}
	for i := 0; len(process.Webhooks) > 0 && i < len(webhookNames); i++ {
		v.harness["webhook."+webhookNames[i]] = webhookNames[i]
	}
	return v
}

// textOf returns all of a process that can hold references.
func textOf(process *matrix.Process) string {
	return fmt.Sprint(process.Command, process.Env, process.Readiness, process.Metrics)
}

var placeReference = regexp.MustCompile(`\$\{(hub|member-[1-9])\.`)

// placesIn lists the clusters that a process's references name.
func placesIn(process *matrix.Process) (places []string) {
	for _, match := range placeReference.FindAllStringSubmatch(textOf(process), -1) {
		places = append(places, match[1])
	}
	return places
}

func (v values) expand(text string) (string, error) {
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

func (v values) lookUp(name string) (string, error) {
	family, member, dotted := strings.Cut(name, ".")
	switch {
	case !dotted && v.getenv(name) == "":
		return "", fmt.Errorf("the environment variable %s is not set", name)
	case !dotted:
		return v.getenv(name), nil
	case name == "fleetproof.executable":
		return os.Executable()
	case family == "address":
		return v.address(member)
	case family == "setting" && v.settings[member] != nil:
		return v.settings.Text(member), nil
	case v.harness[name] != "":
		return v.harness[name], nil
	}
	known := append(slices.Sorted(maps.Keys(v.harness)), "fleetproof.executable", "address.NAME")
	for _, setting := range slices.Sorted(maps.Keys(v.settings)) {
		known = append(known, "setting."+setting)
	}
	return "", errors.New(suggest.Unknown("reference", name, known))
}

// path resolves a path in the subject file. One that the environment supplies starts from the
// working directory, as the person who set the variable expects.
func (s Subject) path(written, expanded string) (string, error) {
	if !strings.HasPrefix(written, "${") && !filepath.IsAbs(expanded) {
		expanded = filepath.Join(s.Dir, expanded)
	}
	return filepath.Abs(expanded)
}

// locate resolves a path that may hold references to the environment.
func (s Subject) locate(written string) (string, error) {
	expanded, err := placeholders(nil, nil).expand(written)
	if err != nil {
		return "", err
	}
	return s.path(written, expanded)
}

// invocation is a process with its references resolved.
type invocation struct {
	command, env       []string
	readiness, metrics string
}

func (s Subject) resolve(process *matrix.Process, v values) (invocation, error) {
	var faults []error
	expand := func(text string) string {
		expanded, err := v.expand(text)
		faults = append(faults, err)
		return expanded
	}
	resolved := invocation{readiness: expand(process.Readiness), metrics: expand(process.Metrics)}
	for _, argument := range process.Command {
		resolved.command = append(resolved.command, expand(argument))
	}
	for _, name := range slices.Sorted(maps.Keys(process.Env)) {
		resolved.env = append(resolved.env, name+"="+expand(process.Env[name]))
	}
	for _, url := range []string{resolved.readiness, resolved.metrics} {
		if url != "" && !strings.HasPrefix(url, "http://") {
			faults = append(faults, fmt.Errorf("%q must be a URL such as http://${address.metrics}/metrics", url))
		}
	}
	err := errors.Join(faults...)
	if program := &resolved.command[0]; err == nil && strings.Contains(*program, "/") {
		*program, err = s.path(process.Command[0], *program)
	}
	if err == nil {
		resolved.command[0], err = exec.LookPath(resolved.command[0])
	}
	if err != nil {
		return invocation{}, process.Position.Errorf("process %s: %w", process.Name, err)
	}
	return resolved, nil
}

// describe checks that each process can be found, and takes the digest of its program and of any script that it names.
func (s Subject) describe(settings matrix.Settings) (reports.Subject, error) {
	version, err := placeholders(settings, nil).expand(s.Version)
	if err != nil {
		return reports.Subject{}, s.At("version").Errorf("%w", err)
	}
	described, digests := reports.Subject{Name: s.Name, Version: version}, map[string]string{}
	for i := range s.Processes {
		process := &s.Processes[i]
		if len(process.Command) == 0 || s.InProcess[process.Name] != nil {
			continue
		}
		resolved, err := s.resolve(process, placeholders(settings, process))
		if err != nil {
			return described, err
		}
		if strings.Contains(process.Command[0], controllerManager) {
			// The report gives the Kubernetes version.
			resolved.command = resolved.command[1:]
		}
		for _, file := range resolved.command {
			if !filepath.IsAbs(file) {
				file = filepath.Join(s.Dir, file)
			}
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if digests[file] == "" {
				if digests[file], err = digestFile(file); err != nil {
					return described, process.Position.Errorf("%w", err)
				}
			}
			described.Binaries = append(described.Binaries, reports.Binary{Process: process.Name, File: filepath.Base(file), Digest: digests[file]})
		}
	}
	return described, nil
}

func digestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), errors.Join(err, file.Close())
}
