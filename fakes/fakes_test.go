package fakes_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/apis"
	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/fakes/withdrawer"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/testcluster"
)

// The claim contract tests the issuer, the provisioner, the hub and the agent as subjects.
// These tests cover what it cannot: the withdrawer, newer APIs, restarts and failed starts.

// bed is one test's use of the shared API server. Its objects are named and labelled after the test.
type bed struct {
	*WithT
	t      *testing.T
	config *rest.Config
	client client.Client
	name   string
}

func TestFakes(t *testing.T) {
	crds := apis.CRDs()
	for _, crd := range crds {
		acceptAnything(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, "status")
	}
	config := testcluster.Start(t, crds...).Config
	c, err := loop.NewClient(config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, test := range map[string]func(bed){
		"gated-withdrawer": gatedWithdrawer, "raw-withdrawer": rawWithdrawer, "newer-fields": newerFieldsSurvive,
		"silence": silenceSurvivesRestart, "gate": gateHoldsTheAnswer,
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.SetDefaultEventuallyTimeout(30 * time.Second)
			test(bed{g, t, config, c, name})
		})
	}
}

// acceptAnything makes a schema keep unknown fields in a status, as that of a newer API would.
func acceptAnything(schema *apiextensionsv1.JSONSchemaProps, field string) {
	schema.Properties[field] = apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: ptr.To(true)}
}

// start runs a fake until the function that it returns is called, or the test ends.
func start[F fakes.Fake, O any](b bed, run func(context.Context, *rest.Config, O) (F, error), options O) (F, func()) {
	ctx, cancel := context.WithCancel(b.t.Context())
	fake, err := run(ctx, b.config, options)
	b.Expect(err).NotTo(HaveOccurred())
	stop := func() { cancel(); <-fake.Done() }
	b.t.Cleanup(stop)
	return fake, stop
}

func (b bed) claim() *placementv1alpha1.ClusterClaim {
	claim := &placementv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: b.name}, Spec: placementv1alpha1.ClusterClaimSpec{
		PlacementPolicyRef:   placementv1alpha1.ObjectReference{APIVersion: "v1alpha1", Kind: "ClusterPlacementPolicy", Name: b.name},
		ClusterSelectorTerms: []placementv1alpha1.Term{{MatchLabels: map[string]string{"test": b.name}}},
	}}
	b.Expect(b.client.Create(b.t.Context(), claim)).To(Succeed())
	return claim
}

func (b bed) cluster(name string) *clusterv1beta1.MemberCluster {
	cluster := &clusterv1beta1.MemberCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"test": name}},
		Spec:       clusterv1beta1.MemberClusterSpec{Identity: rbacv1.Subject{Kind: "User", Name: name}, HeartbeatPeriodSeconds: 1},
	}
	b.Expect(b.client.Create(b.t.Context(), cluster)).To(Succeed())
	return cluster
}

func (b bed) get(object client.Object) func() (client.Object, error) {
	return func() (client.Object, error) {
		return object, b.client.Get(b.t.Context(), client.ObjectKeyFromObject(object), object)
	}
}

func (b bed) eventuallyGone(object client.Object) {
	b.Eventually(func() bool { _, err := b.get(object)(); return apierrors.IsNotFound(err) }).Should(BeTrue())
}

const marker = "Status.LastObservedMostRecentClusterCreationTimestamp"

func gatedWithdrawer(b bed) {
	start(b, withdrawer.Start, withdrawer.Options{})
	agent, _ := start(b, memberagent.Start, memberagent.Options{ManualJoin: true})
	cluster, claim := b.cluster(b.name), b.claim()
	// The marker shows that the withdrawer has weighed the cluster and kept the claim.
	b.Eventually(b.get(claim)).Should(HaveField(marker, Equal(&cluster.CreationTimestamp)))
	b.Expect(agent.Join(b.t.Context(), cluster.Name)).To(Succeed())
	b.eventuallyGone(claim)
}

func rawWithdrawer(b bed) {
	start(b, withdrawer.Start, withdrawer.Options{RawMatch: true})
	other, claim := b.cluster(b.name+"-other"), b.claim()
	b.Eventually(b.get(claim)).Should(HaveField(marker, Equal(&other.CreationTimestamp)))
	b.cluster(b.name)
	b.eventuallyGone(claim)
}

func newerFieldsSurvive(b bed) {
	ctx, claim, cluster := b.t.Context(), b.claim(), b.cluster(b.name+"-other")
	for object, status := range map[client.Object]string{
		claim:   `{"newer": "kept"}`,
		cluster: `{"newer": "kept", "agentStatus": [{"type": "Other", "newer": "kept"}, {"type": "MemberAgent", "newer": "kept"}]}`,
	} {
		b.Expect(b.client.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`)))).To(Succeed())
	}
	start(b, provisioner.Start, provisioner.Options{Mode: provisioner.Fail})
	start(b, withdrawer.Start, withdrawer.Options{})
	start(b, memberagent.Start, memberagent.Options{Cluster: cluster.Name})
	b.Eventually(b.get(claim)).Should(And(HaveField("Status.Conditions", HaveLen(1)), HaveField(marker, Not(BeNil()))))
	b.Eventually(b.get(cluster)).Should(HaveField("Status.Reported.AgentStatus", ContainElement(HaveField("Conditions", HaveLen(2)))))
	for object, want := range map[client.Object]int{claim: 1, cluster: 3} {
		raw := &unstructured.Unstructured{}
		kind, _ := b.client.GroupVersionKindFor(object)
		raw.SetGroupVersionKind(kind)
		b.Expect(b.client.Get(ctx, client.ObjectKeyFromObject(object), raw)).To(Succeed())
		text, _ := raw.MarshalJSON()
		b.Expect(strings.Count(string(text), `"newer":"kept"`)).To(Equal(want), string(text))
	}
}

func silenceSurvivesRestart(b bed) {
	silent, witness := b.cluster(b.name), b.cluster(b.name+"-witness")
	heartbeat := func(cluster *clusterv1beta1.MemberCluster) time.Time {
		b.Expect(b.get(cluster)()).NotTo(BeNil())
		if agent := cluster.Status.Agent(clusterv1beta1.MemberAgent); agent != nil {
			return agent.LastReceivedHeartbeat.Time
		}
		return time.Time{}
	}
	agent, stop := start(b, memberagent.Start, memberagent.Options{})
	b.Expect(agent.Join(b.t.Context(), silent.Name)).To(Succeed())
	b.Expect(agent.GoSilent(b.t.Context(), silent.Name, time.Hour)).To(Succeed())
	stop()
	restarted := time.Now()
	start(b, memberagent.Start, memberagent.Options{})
	b.Eventually(heartbeat).WithArguments(witness).Should(BeTemporally(">", restarted))
	b.Expect(heartbeat(silent)).To(BeTemporally("<", restarted.Add(-59*time.Minute)))
}

func gateHoldsTheAnswer(b bed) {
	fake, _ := start(b, provisioner.Start, provisioner.Options{Gated: true, Finalizer: true})
	claim := b.claim()
	b.Eventually(b.get(claim)).Should(HaveField("Finalizers", ConsistOf(provisioner.Finalizer)))
	b.Eventually(fake.Idle).Should(BeTrue())
	b.Expect(b.get(claim)()).To(HaveField("Status.Conditions", BeEmpty()))
	fake.Release()
	b.Eventually(b.get(claim)).Should(HaveField("Status.ProvisionedClusterName", HaveValue(HavePrefix(b.name))))
}

func TestStartFailsWithTheCause(t *testing.T) {
	g, config := NewWithT(t), testcluster.Start(t).Config
	g.Expect(issuer.Start(t.Context(), config, issuer.Options{})).Error().To(MatchError(ContainSubstring("could not find the requested resource")))
	g.Expect(issuer.Start(t.Context(), config, issuer.Options{ClaimsPerFleet: -1})).Error().To(MatchError(ContainSubstring("negative")))
	g.Expect(provisioner.Start(t.Context(), config, provisioner.Options{Mode: "fulfil"})).Error().To(MatchError(ContainSubstring(`mode "fulfil"`)))
	g.Expect(withdrawer.Start(t.Context(), nil, withdrawer.Options{})).Error().To(MatchError(ContainSubstring("nil")))
}
