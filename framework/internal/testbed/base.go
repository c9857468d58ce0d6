package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
)

// baseCluster is a cluster that a bed keeps from one contract to the next.
type baseCluster struct {
	*clusters.Cluster
	// Place is what scenarios call the cluster. It is matrix.OnMember for one that a cell has built.
	Place   string
	Admin   *rest.Config
	version string
	// stopControllers is set while the harness runs a controller manager for the cluster.
	stopControllers func()
	// stopEndingPods is set while the harness ends deleted Pods.
	stopEndingPods func()
	// served holds the resources of each API version that has been asked about.
	served map[string][]string
}

func newBase(cluster *clusters.Cluster, place string) (*baseCluster, error) {
	b := &baseCluster{Cluster: cluster, Place: place, Admin: rest.CopyConfig(cluster.Config), served: map[string][]string{}}
	b.Admin.QPS, b.Admin.WarningHandlerWithContext = -1, rest.NoWarnings{}
	client, err := discovery.NewDiscoveryClientForConfig(b.Admin)
	if err != nil {
		return b, err
	}
	version, err := client.ServerVersion()
	if err == nil {
		b.version = version.GitVersion
	}
	return b, err
}

// install puts on the cluster the CRDs that it needs, and returns them as it serves them. A shared
// cluster's own definitions stay, and stand in for ours, unless the subject's are the ones under test.
func (b *baseCluster) install(ctx context.Context, definition *contract.Contract, crds contract.CRDs, underTest bool) (contract.CRDs, error) {
	crds = slices.DeleteFunc(slices.Clone(crds), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		i := slices.IndexFunc(definition.Kinds, func(kind matrix.Kind) bool { return kind.GroupVersionResource().GroupResource().String() == crd.Name })
		if i < 0 {
			return b.Place != matrix.Hub
		}
		// The hub stands in for a member in a cell that has none.
		return !b.Has(definition.Kinds[i]) && (b.Place != matrix.Hub || !definition.Kinds[i].Optional)
	})
	err := b.InstallCRDs(ctx, crds)
	if !errors.Is(err, clusters.ErrOtherCRD) {
		return crds, err
	}
	if underTest {
		return nil, fmt.Errorf("%w\nTo test on the cluster's own CRDs, leave crds out of the subject", err)
	}
	api := apiextensionsclient.NewForConfigOrDie(b.Admin).CustomResourceDefinitions()
	for i := range crds {
		if crds[i], err = api.Get(ctx, crds[i].Name, metav1.GetOptions{}); err != nil {
			return nil, err
		}
	}
	return crds, nil
}

// Has reports whether the cluster has a kind. One that a cell has built is like the first member.
func (b *baseCluster) Has(kind matrix.Kind) bool {
	return kind.LivesOn(b.Place) || (b.Place == matrix.OnMember && kind.LivesOn(matrix.Place(1)))
}
