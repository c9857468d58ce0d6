package framework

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
	"github.com/fleetproof/fleetproof/matrix"
)

// host is a cluster that a worker keeps from one contract to the next.
type host struct {
	*clusters.Cluster
	// place is what scenarios call the cluster.
	place   string
	version string
	admin   *rest.Config
	// stopControllers is set while the harness runs a controller manager for the cluster.
	stopControllers func()
}

func newHost(cluster *clusters.Cluster, place string) (*host, error) {
	h := &host{Cluster: cluster, place: place, admin: rest.CopyConfig(cluster.Config)}
	h.admin.QPS, h.admin.WarningHandlerWithContext = -1, rest.NoWarnings{}
	client, err := discovery.NewDiscoveryClientForConfig(h.admin)
	if err != nil {
		return h, err
	}
	version, err := client.ServerVersion()
	if err == nil {
		h.version = version.GitVersion
	}
	return h, err
}

// collectGarbage starts or stops the controllers of a cluster that has none of its own.
// They leave namespaces alone in a contract that tests their deletion.
func (h *host) collectGarbage(ctx context.Context, contract *Contract, wanted bool) (err error) {
	if !wanted && h.stopControllers != nil {
		h.stopControllers()
		h.stopControllers = nil
	}
	if wanted && h.stopControllers == nil && !h.HasControllers {
		more := []string{"namespace"}
		if slices.ContainsFunc(contract.Roles, func(role matrix.Role) bool { return role.ControlPlane }) {
			more = nil
		}
		h.stopControllers, err = h.StartControllers(ctx, more...)
	}
	return err
}

// install puts on the cluster the CRDs that it needs, and returns them as it serves them. A shared
// cluster's own definitions stay, and stand in for ours, unless the subject's are the ones under test.
func (h *host) install(ctx context.Context, contract *Contract, crds CRDs, underTest bool) (CRDs, error) {
	crds = slices.DeleteFunc(slices.Clone(crds), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		i := slices.IndexFunc(contract.Kinds, func(kind matrix.Kind) bool { return kind.GroupVersionResource().GroupResource().String() == crd.Name })
		if i < 0 {
			return h.place != matrix.Hub
		}
		// The hub stands in for a member in a cell that has none.
		return !h.has(contract.Kinds[i]) && (h.place != matrix.Hub || !contract.Kinds[i].Optional)
	})
	err := h.InstallCRDs(ctx, crds)
	if !errors.Is(err, clusters.ErrOtherCRD) {
		return crds, err
	}
	if underTest {
		return nil, fmt.Errorf("%w\nTo test on the cluster's own CRDs, leave crds out of the subject", err)
	}
	api := apiextensionsclient.NewForConfigOrDie(h.admin).CustomResourceDefinitions()
	for i := range crds {
		if crds[i], err = api.Get(ctx, crds[i].Name, metav1.GetOptions{}); err != nil {
			return nil, err
		}
	}
	return crds, nil
}

// has reports whether the cluster has a kind. One that a cell has built is like the first member.
func (h *host) has(kind matrix.Kind) bool {
	return kind.LivesOn(h.place) || (h.place == matrix.OnMember && kind.LivesOn(matrix.Place(1)))
}
