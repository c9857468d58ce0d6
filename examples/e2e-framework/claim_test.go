// Package example_test uses fleetproof's clusters and fakes from sigs.k8s.io/e2e-framework.
package example_test

import (
	"context"
	"flag"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient/k8s"
	"sigs.k8s.io/e2e-framework/klient/wait"
	"sigs.k8s.io/e2e-framework/klient/wait/conditions"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/envfuncs"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/fleetproof/fleetproof/apis"
	placement "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/fakes/withdrawer"
	"github.com/fleetproof/fleetproof/framework/e2e"
	"github.com/fleetproof/fleetproof/matrix"
)

var environment = env.New()

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return
	}
	backend := clusters.Envtest{} // or &clusters.Kind{}
	environment.Setup(
		// One cluster with e2e-framework's own function, or a whole topology with ours.
		envfuncs.CreateCluster(e2e.NewProvider(backend), "spare"),
		e2e.CreateTopology(backend, &matrix.Topology{Hub: matrix.Cluster{Name: "hub"}}),
		e2e.InstallCRDs("hub", apis.CRDs()),
		e2e.StartFake("hub", provisioner.Start, provisioner.Options{}),
		e2e.StartFake("hub", withdrawer.Start, withdrawer.Options{}),
		e2e.StartFake("hub", memberagent.Start, memberagent.Options{ManualJoin: true}),
	).Finish(e2e.Finish(), envfuncs.DestroyCluster("spare"))
	os.Exit(environment.Run(m))
}

func TestAClaimGoesWhenItsClusterJoins(t *testing.T) {
	environment.Test(t, features.New("claim").Assess("is withdrawn after the join", func(ctx context.Context, t *testing.T, config *envconf.Config) context.Context {
		g, hub, often := NewWithT(t), config.Client().Resources(), wait.WithInterval(20*time.Millisecond)
		g.Expect(apis.AddToScheme(hub.GetScheme())).To(Succeed())
		claim := &placement.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: "app"}, Spec: placement.ClusterClaimSpec{
			PlacementPolicyRef: placement.ObjectReference{APIVersion: "v1alpha1", Kind: "ClusterPlacementPolicy", Name: "app"},
		}}
		g.Expect(hub.Create(ctx, claim)).To(Succeed())
		g.Expect(wait.For(conditions.New(hub).ResourceMatch(claim, func(k8s.Object) bool { return claim.Status.ProvisionedClusterName != nil }), often)).To(Succeed())

		agent, _ := e2e.Fake[*memberagent.Agent](ctx, "hub")
		g.Expect(agent.Join(ctx, *claim.Status.ProvisionedClusterName)).To(Succeed())
		g.Expect(wait.For(conditions.New(hub).ResourceDeleted(claim), often)).To(Succeed())
		return ctx
	}).Feature())
}
