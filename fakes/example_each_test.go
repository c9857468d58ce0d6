package fakes_test

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/apis"
	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes/alias"
	"github.com/fleetproof/fleetproof/fakes/annotator"
	"github.com/fleetproof/fleetproof/fakes/approver"
	"github.com/fleetproof/fleetproof/fakes/hub"
	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/fakes/withdrawer"
	"github.com/fleetproof/fleetproof/fakes/workapplier"
)

// demo is an API server that the examples share. It ends with this process.
var demo = sync.OnceValues(func() (*rest.Config, client.Client) {
	cluster := must(clusters.Envtest{}.Create(context.Background(), "hub"))
	check(cluster.InstallCRDs(context.Background(), apis.FulfilmentCRDs()))
	scheme := runtime.NewScheme()
	check(apis.AddToScheme(scheme))
	check(corev1.AddToScheme(scheme))
	return cluster.Config, must(client.New(cluster.Config, client.Options{Scheme: scheme}))
})

// await reads an object until it is as wanted, or with nil until it is gone.
func await(c client.Client, object client.Object, wanted func() bool) {
	check(wait.PollUntilContextTimeout(context.Background(), 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
		if wanted == nil {
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}
		return err == nil && wanted(), client.IgnoreNotFound(err)
	}))
}

func claimFor(region string) *placementv1alpha1.ClusterClaim {
	return &placementv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: region}, Spec: placementv1alpha1.ClusterClaimSpec{
		PlacementPolicyRef:   placementv1alpha1.ObjectReference{APIVersion: "v1alpha1", Kind: "ClusterPlacementPolicy", Name: "app"},
		ClusterSelectorTerms: []placementv1alpha1.Term{{MatchLabels: map[string]string{"region": region}}},
	}}
}

func clusterIn(region string) *clusterv1beta1.MemberCluster {
	return &clusterv1beta1.MemberCluster{
		ObjectMeta: metav1.ObjectMeta{Name: region + "-1", Labels: map[string]string{"region": region}},
		Spec:       clusterv1beta1.MemberClusterSpec{Identity: rbacv1.Subject{Kind: "User", Name: region}},
	}
}

func Example_provisioner() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	fake := must(provisioner.Start(ctx, config, provisioner.Options{Gated: true}))
	claim := claimFor("oslo")
	check(c.Create(ctx, claim))
	fake.Release()
	await(c, claim, func() bool { return claim.Status.ProvisionedClusterName != nil })
	fmt.Println(meta.IsStatusConditionTrue(claim.Status.Conditions, "Completed"))
	// Output: true
}

func Example_withdrawer() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	must(withdrawer.Start(ctx, config, withdrawer.Options{RawMatch: true}))
	claim := claimFor("lima")
	check(c.Create(ctx, claim))
	check(c.Create(ctx, clusterIn("lima")))
	await(c, claim, nil)
	fmt.Println(claim.Name, "is withdrawn")
	// Output: lima is withdrawn
}

func Example_issuer() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	// A hub that serves provider classes issues claims only under one.
	check(c.Create(ctx, &placementv1alpha1.ClusterProviderClass{
		ObjectMeta: metav1.ObjectMeta{Name: "cloud", Annotations: map[string]string{placementv1alpha1.AnnotationDefaultClass: "true"}},
		Spec:       placementv1alpha1.ClassSpec{ProvisionerName: "example.com"},
	}))
	must(issuer.Start(ctx, config, issuer.Options{PlainNames: true, ClaimsPerFleet: 10}))
	check(c.Create(ctx, &placementv1alpha1.ClusterPlacementPolicy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: placementv1alpha1.PolicySpec{
		ResourceSelectors: []placementv1alpha1.ResourceSelector{{APIVersion: "v1", Kind: "Namespace", Name: "shop"}},
		ClusterSelectors:  []placementv1alpha1.ClusterSelector{{Count: ptr.To(intstr.FromInt32(9))}},
	}}))
	claim := &placementv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: "shop-0"}}
	await(c, claim, func() bool { return true })
	fmt.Println(claim.Spec.PlacementPolicyRef.Name, claim.Spec.ClusterProviderClassName)
	// Output: shop cloud
}

func Example_memberAgent() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	cluster := clusterIn("pune")
	check(c.Create(ctx, cluster))
	agent := must(memberagent.Start(ctx, config, memberagent.Options{ManualJoin: true}))
	check(agent.Join(ctx, cluster.Name))
	await(c, cluster, func() bool { return len(cluster.Status.AgentStatus) > 0 })
	fmt.Println(meta.IsStatusConditionTrue(cluster.Status.AgentStatus[0].Conditions, "Joined"))
	// Output: true
}

func Example_hub() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	must(hub.Start(ctx, config, hub.Options{}))
	check(c.Create(ctx, clusterIn("kobe")))
	request := &clusterv1beta1.InternalMemberCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet-member-kobe-1", Name: "kobe-1"}}
	await(c, request, func() bool { return true })
	fmt.Println(request.Spec.State)
	// Output: Join
}

func Example_approver() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	must(approver.Start(ctx, config, approver.Options{Mode: approver.Deny}))
	claim := claimFor("doha")
	claim.Spec.ClusterProviderClassName = "expensive"
	check(c.Create(ctx, claim))
	await(c, claim, func() bool { return len(claim.Status.Conditions) > 0 })
	fmt.Println(claim.Status.Conditions[0].Reason)
	// Output: Denied
}

func Example_workApplier() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	// Here the hub is its own member.
	check(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "fleet-member-self"}}))
	joined := &clusterv1beta1.InternalMemberCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet-member-self", Name: "self"}}
	joined.Spec.State = "Join"
	check(c.Create(ctx, joined))
	must(workapplier.Start(ctx, config, workapplier.Options{Cluster: "self", Member: config}))
	work := &workv1beta1.Work{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet-member-self", Name: "app"}}
	work.Spec.Workload.Manifests = []workv1beta1.Manifest{{RawExtension: runtime.RawExtension{
		Raw: []byte(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "default", "name": "applied"}}`),
	}}}
	check(c.Create(ctx, work))
	applied := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "applied"}}
	await(c, applied, func() bool { return true })
	fmt.Println(applied.OwnerReferences[0].Kind)
	// Output: AppliedWork
}

func Example_annotator() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	must(annotator.Start(ctx, config, annotator.Options{}))
	check(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{annotator.Annotation: "tier=edge,count=2"}}}))
	var policies placementv1alpha1.ClusterPlacementPolicyList
	check(wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := c.List(ctx, &policies, client.MatchingLabels{"placement.kubefleet.dev/parent-name": "web"})
		return len(policies.Items) > 0, err
	}))
	selector := policies.Items[0].Spec.ClusterSelectors[0]
	fmt.Println(selector.Count, selector.Terms[0].MatchLabels)
	// Output: 2 map[tier:edge]
}

func Example_alias() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	config, c := demo()
	must(alias.Start(ctx, config))
	cluster := clusterIn("cork")
	check(c.Create(ctx, cluster))
	await(c, cluster, func() bool { return cluster.Labels[alias.Label] != "" })
	fmt.Println(cluster.Labels[alias.Label])
	// Output: cork-1
}
