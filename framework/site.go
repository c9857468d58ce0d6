package framework

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	hubName = "hub"
	// janitor is the actor that cleans up after a cell.
	janitor = "teardown"
)

// site is one cluster with the instruments on it.
type site struct {
	contract *Contract
	cluster  *clusters.Cluster
	version  string
	tap      *tap.Tap
	recorder *recorder.Recorder
	// admin goes straight to the API server. steps and cleaner go through the tap.
	admin, steps, cleaner dynamic.Interface
}

func openSite(ctx context.Context, backend clusters.Backend, name string, contract *Contract, crds CRDs) (*site, error) {
	cluster, err := backend.Create(ctx, name)
	if err != nil {
		return nil, err
	}
	s := &site{contract: contract, cluster: cluster}
	if err := s.instrument(ctx, crds); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *site) instrument(ctx context.Context, crds CRDs) (err error) {
	config := rest.CopyConfig(s.cluster.Config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	if s.admin, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	if err != nil {
		return err
	}
	s.version = version.GitVersion
	if s.tap, err = tap.Start(config, s.contract.Kinds); err != nil {
		return err
	}
	s.steps, s.cleaner = dynamic.NewForConfigOrDie(s.tap.Join(history.Scenario).Config()), dynamic.NewForConfigOrDie(s.tap.Join(janitor).Config())
	for _, object := range s.contract.Setup {
		if _, err := s.create(ctx, s.admin, object); err != nil {
			return fmt.Errorf("set up contract %s: %w", s.contract.Name, err)
		}
	}
	return s.install(ctx, crds)
}

// install starts a new recorder, because the API server ends the watches on a CRD that it replaces.
func (s *site) install(ctx context.Context, crds CRDs) (err error) {
	if s.recorder != nil {
		s.recorder.Stop()
	}
	if err := s.cluster.InstallCRDs(ctx, crds); err != nil {
		return err
	}
	s.recorder, err = recorder.Start(ctx, s.admin, s.contract.Kinds)
	return err
}

func (s *site) close() error {
	if s.recorder != nil {
		s.recorder.Stop()
	}
	if s.tap != nil {
		s.tap.Close()
	}
	return s.cluster.Delete()
}

// api ignores the namespace of a cluster-scoped kind, so that one fixture serves kinds of either scope.
func (s *site) api(client dynamic.Interface, kindName, namespace string) dynamic.ResourceInterface {
	kind := s.contract.Kind(kindName)
	if !kind.Namespaced {
		namespace = ""
	}
	return client.Resource(kind.GroupVersionResource()).Namespace(namespace)
}

// create is strict, so that a misspelt field is an error and not quietly dropped.
func (s *site) create(ctx context.Context, client dynamic.Interface, fields matrix.Object) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(fields)}
	kind := s.contract.Kind(object.GetKind())
	if object.GetAPIVersion() == "" {
		object.SetAPIVersion(kind.APIVersion)
	}
	if !kind.Namespaced {
		object.SetNamespace("")
	}
	return s.api(client, kind.Kind, object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
}

func (s *site) drain(ctx context.Context) ([]tap.Request, error) { return s.recorder.Drain(ctx, s.tap) }
