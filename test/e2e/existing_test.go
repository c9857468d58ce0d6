package e2e_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/apis"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/internal/testcluster"
	"github.com/fleetproof/fleetproof/reports"
)

// owner is a user with a cluster of their own.
type owner struct {
	user
	cluster *clusters.Cluster
	client  client.WithWatch
}

func newOwner(t *testing.T, crds ...*apiextensionsv1.CustomResourceDefinition) owner {
	o := owner{user: newUser(t), cluster: testcluster.Start(t, crds...)}
	types := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(apis.AddToScheme, scheme.AddToScheme, apiextensionsv1.AddToScheme)
	o.Expect(builder.AddToScheme(types)).To(Succeed())
	var err error
	o.client, err = client.NewWithWatch(o.cluster.Config, client.Options{Scheme: types})
	o.Expect(clusters.WriteKubeconfig(o.dir+"/kubeconfig", "mine", o.cluster.Config), err).To(Succeed())
	return o
}

// on returns the flags that lend a cluster to a run.
func (u user) on(topology string, more ...string) []string {
	file := u.write("topology.yaml", "apiVersion: fleetproof/v1\nkind: Topology\nkubeconfig: kubeconfig\n"+topology)
	return append([]string{"--backend", "existing", "--topology", file}, more...)
}

const mine = "hub: {context: mine}\n"

func TestAnExistingClusterIsLeftAsItWasFound(t *testing.T) {
	o := newOwner(t)
	o.verify(0, o.on(mine, "--subject", "hardened", "--label-filter", "spike || real-clusters")...)
	o.Expect(o.report().Totals).To(And(HaveKeyWithValue(reports.Passed, 20), HaveKeyWithValue(reports.Unsupported, 2)))
	var crds apiextensionsv1.CustomResourceDefinitionList
	o.Expect(o.client.List(t.Context(), &crds)).To(Succeed())
	o.Expect(crds.Items).To(BeEmpty())
	var namespaces corev1.NamespaceList
	o.Expect(o.client.List(t.Context(), &namespaces)).To(Succeed())
	o.Expect(namespaces.Items).To(HaveEach(HaveField("Name", MatchRegexp(`^(default|kube-.*)$`))))

	o.Expect(o.verify(2, "--backend", "existing")).To(ContainSubstring("the current context is never assumed"))
	o.Expect(o.verify(2, o.on("hub: {context: mien}", "--cell", "claim/fulfil")...)).To(ContainSubstring(`unknown context "mien"`))
	o.Expect(o.cluster.Delete()).To(Succeed())
	o.Expect(o.verify(2, o.on(mine, "--cell", "claim/fulfil")...)).To(ContainSubstring("cluster hub does not answer"))
}

func TestSomeoneElsesClaimIsNeitherServedNorDeleted(t *testing.T) {
	o := newOwner(t, apis.CRDs()...)
	theirs := &placementv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: "theirs"}, Spec: placementv1alpha1.ClusterClaimSpec{
		PlacementPolicyRef: placementv1alpha1.ObjectReference{APIVersion: "v1alpha1", Kind: "ClusterPlacementPolicy", Name: "gone"},
	}}
	o.Expect(o.client.Create(t.Context(), theirs)).To(Succeed())
	o.Expect(o.verify(2, o.on(mine, "--cell", "claim/whole-loop")...)).To(ContainSubstring("allowOccupied"))
	// Claims are optional in this contract, and count although the run brings no CRD for them.
	for _, crd := range apis.CRDs() {
		if crd.Spec.Names.Kind != placementv1alpha1.KindClusterClaim {
			text, err := yaml.Marshal(crd)
			o.Expect(os.MkdirAll(o.dir+"/crds", 0o700), err).To(Succeed())
			o.write("crds/"+crd.Name+".yaml", string(text))
		}
	}
	o.Expect(o.verify(2, o.on(mine, "--crds", o.dir+"/crds", "--contract", "annotation", "--cell", "annotation/generated/source=ConfigMap")...)).To(ContainSubstring("it has ClusterClaim theirs"))
	o.verify(0, o.on(mine+"allowOccupied: true", "--cell", "claim/whole-loop")...)
	o.Expect(o.verify(2, o.on(mine+"allowOccupied: true", "--subject", "hardened", "--cell", "claim/terms-presence")...)).To(ContainSubstring("clusterclaims"))

	after := &placementv1alpha1.ClusterClaim{}
	o.Expect(o.client.Get(t.Context(), client.ObjectKeyFromObject(theirs), after)).To(Succeed())
	o.Expect(after.ResourceVersion).To(Equal(theirs.ResourceVersion))
}

const deployed = `apiVersion: fleetproof/v1
kind: Subject
name: deployed
version: v1
processes:
  - roles: [provisioner]
    fieldManager: %s
    manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {namespace: default, name: %s}
        spec:
          selector: {matchLabels: {app: %[2]s}}
          template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: "mine:1"}]}}
`

// playKubelet gives each Pod the status that its app label names.
func (o owner) playKubelet(ctx context.Context) {
	ready := []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	statuses := map[string]corev1.PodStatus{
		"ready": {Phase: corev1.PodRunning, Conditions: ready},
		// The API server refuses the log of a container that the spec lacks.
		"unread":   {Phase: corev1.PodRunning, Conditions: ready, ContainerStatuses: []corev1.ContainerStatus{{Name: "other"}}},
		"crashing": {ContainerStatuses: []corev1.ContainerStatus{{Name: "main", LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 3}}}}},
		"missing":  {ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}}}},
	}
	pods, err := o.client.Watch(ctx, &corev1.PodList{})
	o.Expect(err).NotTo(HaveOccurred())
	go func() {
		for event := range pods.ResultChan() {
			if pod, isPod := event.Object.(*corev1.Pod); isPod && event.Type == "ADDED" {
				before := pod.DeepCopy()
				pod.Status = statuses[pod.Labels["app"]]
				_ = o.client.Status().Patch(ctx, pod, client.MergeFrom(before)) // The run fails without it.
			}
		}
	}()
}

func TestADeployedSubjectIsJudgedWithoutTheTap(t *testing.T) {
	o := newOwner(t, apis.CRDs()...)
	stop, err := o.cluster.StartControllers(t.Context(), "deployment", "replicaset", "namespace")
	o.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(stop)
	o.playKubelet(t.Context())
	manager := "acme"
	verify := func(code int, app string, filter ...string) string {
		subject := o.write("subject.yaml", fmt.Sprintf(deployed, manager, app))
		return o.verify(code, o.on(mine, append(filter, "--subject", subject)...)...)
	}
	o.Expect(verify(2, "crashing", "--cell", "claim/fulfil")).To(ContainSubstring("exited with code 3"))
	o.Expect(verify(2, "missing", "--cell", "claim/fulfil")).To(ContainSubstring("is in ErrImagePull"))

	// No container runs here, so this stands for the program in the Pod.
	config := *o.cluster.Config
	config.UserAgent = manager
	o.Expect(provisioner.Start(t.Context(), &config, provisioner.Options{})).Error().NotTo(HaveOccurred())
	verify(0, "ready", "--cell", "claim/fulfil", "--cell", "claim/answer-meets-successor")
	o.Expect(o.outcomes()).To(And(HaveKeyWithValue("claim/fulfil", reports.Passed), ContainElement(reports.Unsupported)))
	o.Expect(verify(2, "unread", "--cell", "claim/fulfil")).To(ContainSubstring("cannot tell whether provisioner stayed up: read the log of Pod"))
	o.Expect(o.verify(2, o.on(mine+"allowOccupied: true", "--subject", o.dir+"/subject.yaml")...)).To(ContainSubstring("use an empty cluster"))
	manager = "manager"
	o.Expect(verify(2, "ready", "--cell", "claim/fulfil")).To(ContainSubstring("a field manager of its own"))
	// This cell needs no cluster to be seen, so only the unknown writer keeps it from passing.
	manager = "mistyped"
	o.Expect(verify(2, "ready", "--cell", "claim/cannot-satisfy")).To(ContainSubstring(`field manager "acme", which is no process's`))
	var left appsv1.DeploymentList
	o.Expect(o.client.List(t.Context(), &left)).To(Succeed())
	o.Expect(left.Items).To(BeEmpty())
}
