// Package subject resolves a subject file's paths, references and CRDs. Its functions are no methods,
// because package framework would publish those with the type.
package subject

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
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

// Controller is a subject's program as a Go function. It runs until the context ends, and may be called again.
type Controller func(ctx context.Context, config *rest.Config) error

// Player returns the process that plays a role, or nil.
func Player(s Subject, role string) *matrix.Process {
	for i := range s.Processes {
		if slices.Contains(s.Processes[i].Roles, role) {
			return &s.Processes[i]
		}
	}
	return nil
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
	expanded, err := Placeholders(nil, nil).Expand(written)
	if err != nil {
		return "", err
	}
	return s.path(written, expanded)
}

// Invocation is a process with its references resolved.
type Invocation struct {
	Command, Env       []string
	Readiness, Metrics string
}

// Resolve expands the references of a process, and finds its program.
func Resolve(s Subject, process *matrix.Process, v Values) (Invocation, error) {
	var faults []error
	expand := func(text string) string {
		expanded, err := v.Expand(text)
		faults = append(faults, err)
		return expanded
	}
	resolved := Invocation{Readiness: expand(process.Readiness), Metrics: expand(process.Metrics)}
	for _, argument := range process.Command {
		resolved.Command = append(resolved.Command, expand(argument))
	}
	for _, name := range slices.Sorted(maps.Keys(process.Env)) {
		resolved.Env = append(resolved.Env, name+"="+expand(process.Env[name]))
	}
	for _, url := range []string{resolved.Readiness, resolved.Metrics} {
		if url != "" && !strings.HasPrefix(url, "http://") {
			faults = append(faults, fmt.Errorf("%q must be a URL such as http://${address.metrics}/metrics", url))
		}
	}
	err := errors.Join(faults...)
	if program := &resolved.Command[0]; err == nil && strings.Contains(*program, "/") {
		*program, err = s.path(process.Command[0], *program)
	}
	if err == nil {
		resolved.Command[0], err = exec.LookPath(resolved.Command[0])
	}
	if err != nil {
		return Invocation{}, process.Position.Errorf("process %s: %w", process.Name, err)
	}
	return resolved, nil
}

// ReadManifests returns the objects of a list of manifests in the subject file.
func ReadManifests(s Subject, manifests matrix.Manifests, at matrix.Position) (objects []manifest.Object, err error) {
	for _, item := range manifests {
		if object, isObject := item.(matrix.Object); isObject {
			objects = append(objects, manifest.Object{Unstructured: &unstructured.Unstructured{Object: object}, Source: at.String()})
			continue
		}
		var found []manifest.Object
		path, err := s.locate(item.(string))
		if err == nil {
			found, err = manifest.Read(path)
		}
		if err == nil && len(found) == 0 {
			err = errors.New(path + " holds no manifest")
		}
		if err != nil {
			return nil, at.Errorf("%w", err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// IsWorkload reports whether an object runs a deployed process.
func IsWorkload(object *unstructured.Unstructured) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, object.GetKind())
}

// Adopts returns a test for the field managers whose new objects are the run's. On a cluster of the run's own, all are but
// the control plane's, and the manifests that the harness itself has put there.
func Adopts(s Subject, shared bool) func(manager string) bool {
	return func(manager string) bool {
		return slices.ContainsFunc(s.Processes, func(p matrix.Process) bool {
			return p.FieldManager != "" && !p.BuiltIn && (manager == p.FieldManager || (!shared && !record.IsControlPlane(manager) && manager != manifest.FieldManager))
		})
	}
}
