package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// ProcessManifests are the objects that come with one process.
type ProcessManifests struct{ RBAC, Webhooks, Deployment []manifest.Object }

var harnessReference = regexp.MustCompile(`\$\{(hub|cluster|member-\d|address|setting|webhook)\.\w+\}`)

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
		// A project's folder of webhooks also has the Service in front of them, which loopback does not need.
		own.Webhooks = slices.DeleteFunc(own.Webhooks, func(object manifest.Object) bool { return object.GetKind() == "Service" })
		for _, object := range own.Deployment {
			if reference := harnessReference.FindString(fmt.Sprint(object.Object)); reference != "" {
				errs = append(errs, at.Errorf("%s: manifests take no reference such as %s; write the value there, or run process %s as a command", object.Source, reference, process.Name))
			}
		}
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

// SetsUpCRD reports whether the subject's setup or a deployed process brings the definition of a kind.
func (p *Plan) SetsUpCRD(kind matrix.Kind) bool {
	objects := slices.Clone(p.setup)
	for _, own := range p.Manifests {
		objects = slices.Concat(objects, own.RBAC, own.Deployment)
	}
	return slices.ContainsFunc(objects, func(object manifest.Object) bool {
		return object.GetKind() == "CustomResourceDefinition" && object.GetName() == kind.GroupVersionResource().GroupResource().String()
	})
}

// Converter returns the process that serves the conversion webhooks of a contract's CRDs, or nil.
func (p *Plan) Converter(definition *contract.Contract) *matrix.Process {
	for i := range p.Subject.Processes {
		if process := &p.Subject.Processes[i]; subject.ServesWebhooks(process) && slices.ContainsFunc(p.CRDs[definition], contract.ConvertsByWebhook) {
			return process
		}
	}
	return nil
}
