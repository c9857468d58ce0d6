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

// placeholders resolves what is not known before a process starts to something harmless.
func placeholders(settings matrix.Settings) values {
	v := values{settings: settings, getenv: os.Getenv, harness: map[string]string{}, address: func(string) (string, error) { return "127.0.0.1:1", nil }}
	for _, name := range accessNames {
		v.harness[hubName+"."+name] = name
	}
	return v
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
	version, err := placeholders(settings).expand(s.Version)
	if err != nil {
		return reports.Subject{}, s.At("version").Errorf("%w", err)
	}
	described, digests := reports.Subject{Name: s.Name, Version: version}, map[string]string{}
	for i := range s.Processes {
		process := &s.Processes[i]
		resolved, err := s.resolve(process, placeholders(settings))
		if err != nil {
			return described, err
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
