package framework

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/matrix"
)

// processManifests are the objects that come with one process.
type processManifests struct{ rbac, webhooks, deployment []manifest.Object }

// readManifests reads every manifest of the subject before anything starts, so that a fault in one costs no cluster.
func (p *Plan) readManifests() error {
	subject := p.options.Subject
	var faults []error
	read := func(manifests matrix.Manifests, at matrix.Position) []manifest.Object {
		objects, err := subject.read(manifests, at)
		faults = append(faults, err)
		return objects
	}
	p.setup, p.manifests = read(subject.Setup, subject.At("setup")), map[string]processManifests{}
	for _, process := range subject.Processes {
		at := process.Position
		own := processManifests{read(process.RBAC, at), read(process.Webhooks, at), read(process.Manifests, at)}
		for _, object := range own.webhooks {
			if !strings.HasSuffix(object.GetKind(), "WebhookConfiguration") {
				faults = append(faults, at.Errorf("webhooks: %s is a %s, not a webhook configuration", object.Source, object.GetKind()))
			}
		}
		if len(own.deployment) > 0 && !slices.ContainsFunc(own.deployment, func(object manifest.Object) bool { return isWorkload(object.Unstructured) }) {
			faults = append(faults, at.Errorf("the manifests of process %s hold no Deployment, StatefulSet or DaemonSet", process.Name))
		}
		p.manifests[process.Name] = own
	}
	return errors.Join(faults...)
}

func (s Subject) read(manifests matrix.Manifests, at matrix.Position) (objects []manifest.Object, err error) {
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

// setupFor returns the subject's objects for a cluster: its setup on the hub, and each process's RBAC wherever that reaches.
func (p *Plan) setupFor(place string) (objects []manifest.Object) {
	if place == matrix.Hub {
		objects = slices.Clone(p.setup)
	}
	for i := range p.options.Subject.Processes {
		process := &p.options.Subject.Processes[i]
		if process.Cluster != matrix.Hub || place == matrix.Hub || slices.Contains(placesIn(process), place) {
			objects = append(objects, p.manifests[process.Name].rbac...)
		}
	}
	// Two processes may share one file of RBAC.
	var sources []string
	return slices.DeleteFunc(objects, func(object manifest.Object) bool {
		key := object.Source + object.GetKind() + object.GetName()
		repeated := slices.Contains(sources, key)
		sources = append(sources, key)
		return repeated
	})
}
