package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	// janitor is the actor that cleans up after a cell.
	janitor = "teardown"
	// harnessManager is the field manager of steps and of teardown.
	harnessManager = "fleetproof-scenario"
)

// site is one cluster, set up for one contract, with the instruments on it.
type site struct {
	*host
	contract *Contract
	// crds are as the cluster serves them.
	crds     CRDs
	setup    *manifest.Set
	tap      *tap.Tap
	recorder *recorder.Recorder
	// steps and cleaner go through the tap.
	steps   *rest.Config
	cleaner dynamic.Interface
}

func openSite(ctx context.Context, h *host, c *Case) (*site, error) {
	s := &site{host: h, contract: c.contract}
	if err := s.instrument(ctx, c); err != nil {
		return nil, errors.Join(err, s.close(true))
	}
	return s, nil
}

func (s *site) instrument(ctx context.Context, c *Case) (err error) {
	crds := c.plan.crds[c.contract]
	// A shared cluster may serve an optional kind that the run does not, and its objects need guarding too.
	kinds := slices.DeleteFunc(slices.Clone(s.contract.Kinds), func(kind matrix.Kind) bool { return !s.has(kind) || (lacksCRD(crds, kind) && !s.Shared) })
	if err := errors.Join(s.checkDeployable(c.plan), s.checkVacant(ctx, c.plan, kinds)); err != nil {
		return err
	}
	underTest := c.plan.isReal(matrix.SchemaRole) && s.contract.Owes(matrix.SchemaRole)
	if s.crds, err = s.install(ctx, s.contract, crds, underTest); err != nil {
		return err
	}
	// What the API server makes as it starts must not pass for the run's.
	if err := s.AwaitReady(ctx); err != nil {
		return fmt.Errorf("start cluster %s: %w", s.Name, err)
	}
	if s.setup, err = manifest.NewSet(s.Cluster); err != nil {
		return err
	}
	if err := s.setup.Create(ctx, slices.Concat(s.contractSetup(c), c.plan.setupFor(s.place))); err != nil {
		return err
	}
	if s.tap, err = tap.Start(s.admin, kinds); err != nil {
		return err
	}
	if !s.Local() {
		s.tap.Guard(c.subject().adopts(s.Shared))
		for _, object := range s.setup.Made {
			s.tap.Decide(string(object.GetUID()), true)
		}
	}
	join := func(name string) *rest.Config {
		config := s.tap.Join(name).Config()
		config.UserAgent = harnessManager
		return config
	}
	s.steps, s.cleaner = join(history.Scenario), dynamic.NewForConfigOrDie(join(janitor))
	s.recorder, err = recorder.Start(ctx, s.admin, s.tap, slices.DeleteFunc(slices.Clone(kinds), func(kind matrix.Kind) bool { return lacksCRD(crds, kind) }))
	return err
}

func lacksCRD(crds CRDs, kind matrix.Kind) bool {
	_, version := findCRD(crds, kind)
	return kind.Optional && version == nil
}

// checkVacant refuses a cluster that is in use: its own controllers would join in, and its limits are already spent.
func (s *site) checkVacant(ctx context.Context, plan *Plan, kinds []matrix.Kind) error {
	for _, kind := range kinds {
		if !kind.Occupies || !s.Shared || plan.options.Topology.AllowOccupied {
			continue
		}
		list, err := dynamic.NewForConfigOrDie(s.admin).Resource(kind.GroupVersionResource()).List(ctx, metav1.ListOptions{Limit: 1})
		if err == nil && len(list.Items) > 0 {
			return fmt.Errorf("cluster %s is in use: it has %s; choose an empty one, or set allowOccupied: true in the topology", s.Name, history.Describe(&list.Items[0]))
		} else if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (s *site) contractSetup(c *Case) (objects []manifest.Object) {
	for _, entry := range s.contract.Setup {
		if entry.Cluster == s.place && !c.cell.Needs.WithoutSetup {
			objects = append(objects, manifest.Object{Unstructured: s.complete(entry.Object), Source: "the setup of contract " + s.contract.Name})
		}
	}
	return objects
}

// close leaves the setup in place on a cluster that is about to be deleted.
func (s *site) close(clusterStays bool) error {
	if s.recorder != nil {
		s.recorder.Stop()
	}
	if s.tap != nil {
		s.tap.Close()
	}
	err := s.collectGarbage(context.Background(), s.contract, false)
	if s.setup != nil && (clusterStays || s.Borrowed) {
		err = errors.Join(err, s.setup.Remove())
	}
	return err
}

// api ignores the namespace of a cluster-scoped kind, so that one fixture serves kinds of either scope.
func (s *site) api(client dynamic.Interface, kindName, namespace string) dynamic.ResourceInterface {
	kind := s.contract.Kind(kindName)
	if !kind.Namespaced {
		namespace = ""
	}
	return client.Resource(kind.GroupVersionResource()).Namespace(namespace)
}

// complete returns a copy of an object with what the contract knows about its kind filled in.
func (s *site) complete(fields matrix.Object) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(fields)}
	if kind := s.contract.Kind(object.GetKind()); kind.Kind != "" {
		if object.GetAPIVersion() == "" {
			object.SetAPIVersion(kind.APIVersion)
		}
		if !kind.Namespaced {
			object.SetNamespace("")
		}
	}
	return object
}

// link is an actor's access to one cluster.
type link struct {
	*tap.Actor
	site *site
}

// links holds an actor's access to each cluster that it reaches, its home first.
type links []link

func join(name string, sites ...*site) (joined links) {
	for _, s := range sites {
		if joined.on(s) == nil {
			joined = append(joined, link{s.tap.Join(name), s})
		}
	}
	return joined
}

func (l links) on(s *site) *tap.Actor {
	if i := slices.IndexFunc(l, func(link link) bool { return link.site == s }); i >= 0 {
		return l[i].Actor
	}
	return nil
}

func (l links) leave() {
	for _, link := range l {
		link.Leave()
	}
}

func (l links) stalled() bool {
	return slices.ContainsFunc(l, func(link link) bool { return link.Activity().Stalled })
}
