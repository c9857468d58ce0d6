package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// ProcessManifests are the objects that come with one process.
type ProcessManifests struct{ RBAC, Webhooks, Deployment []manifest.Object }

// readManifests reads every manifest of the subject before anything starts, so that a fault in one costs no cluster.
func (p *Plan) readManifests() error {
	var errs []error
	read := func(manifests matrix.Manifests, at matrix.Position) []manifest.Object {
		objects, err := subject.ReadManifests(p.Subject, manifests, at)
		for _, object := range objects {
			p.Scrubber.Learn(object.Object)
		}
		errs = append(errs, err)
		return objects
	}
	p.setup, p.Manifests = read(p.Subject.Setup, p.Subject.At("setup")), map[string]ProcessManifests{}
	for _, process := range p.Subject.Processes {
		at := process.Position
		own := ProcessManifests{read(process.RBAC, at), read(process.Webhooks, at), read(process.Manifests, at)}
		for _, object := range own.Webhooks {
			if !strings.HasSuffix(object.GetKind(), "WebhookConfiguration") {
				errs = append(errs, at.Errorf("webhooks: %s is a %s, not a webhook configuration", object.Source, object.GetKind()))
			}
		}
		if len(own.Deployment) > 0 && !slices.ContainsFunc(own.Deployment, func(object manifest.Object) bool { return subject.IsWorkload(object.Unstructured) }) {
			errs = append(errs, at.Errorf("the manifests of process %s hold no Deployment, StatefulSet or DaemonSet", process.Name))
		}
		p.Manifests[process.Name] = own
	}
	return errors.Join(errs...)
}

// SetupFor returns the subject's objects for a cluster: its setup on the hub, and each process's RBAC wherever that reaches.
func (p *Plan) SetupFor(definition *contract.Contract, place string) (objects []manifest.Object) {
	if place == matrix.Hub {
		objects = slices.Clone(p.setup)
	}
	for i := range p.Subject.Processes {
		process := &p.Subject.Processes[i]
		if process.ClusterIn(definition.Contract) != matrix.Hub || place == matrix.Hub || slices.Contains(subject.PlacesIn(process), place) {
			objects = append(objects, p.Manifests[process.Name].RBAC...)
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
