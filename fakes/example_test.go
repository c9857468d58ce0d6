package fakes_test

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/apis"
	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes/hub"
	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Four fakes play the whole loop. Leave one out, and start your own controller in its place.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	defer cancel()
	cluster := must(clusters.Envtest{}.Create(ctx, "hub"))
	defer func() { check(cluster.Delete()) }()
	check(cluster.InstallCRDs(ctx, apis.CRDs()))

	must(issuer.Start(ctx, cluster.Config, issuer.Options{}))
	must(provisioner.Start(ctx, cluster.Config, provisioner.Options{}))
	must(hub.Start(ctx, cluster.Config, hub.Options{}))
	must(memberagent.Start(ctx, cluster.Config, memberagent.Options{ThroughHub: true}))

	scheme := runtime.NewScheme()
	check(apis.AddToScheme(scheme))
	c := must(client.New(cluster.Config, client.Options{Scheme: scheme}))
	policy := &placementv1alpha1.ClusterPlacementPolicy{ObjectMeta: metav1.ObjectMeta{Name: "app"}, Spec: placementv1alpha1.PolicySpec{
		ResourceSelectors: []placementv1alpha1.ResourceSelector{{APIVersion: "v1", Kind: "Namespace", Name: "app"}},
		ClusterSelectors:  []placementv1alpha1.ClusterSelector{{Terms: []placementv1alpha1.Term{{MatchLabels: map[string]string{"region": "eastus"}}}}},
	}}
	check(c.Create(ctx, policy))
	check(wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(policy), policy)
		return meta.IsStatusConditionTrue(policy.Status.Conditions, placementv1alpha1.ConditionScheduled), err
	}))

	var fleet clusterv1beta1.MemberClusterList
	check(c.List(ctx, &fleet))
	fmt.Println(len(fleet.Items), "cluster in", fleet.Items[0].Labels["region"])
	// Output: 1 cluster in eastus
}
