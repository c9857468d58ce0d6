package e2e_test

import (
	"context"
	"fmt"
	"io"
	"testing"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestThePodCollectorsWriteIsNotTheNamespaceControllers(t *testing.T) {
	o, topology := newUser(t).lendWhole("hub")
	subject := o.subject("sweeper", `["false"]`, "    builtIn: true")
	o.verify(0, o.on(topology, "--matrix", testdata+"sweep", "--subject", subject, "--cell", "sweep/held-pod")...)
	o.Expect(o.report().Results).To(ConsistOf(And(HaveField("Outcome", reports.Passed), HaveField("Judged", HaveKey("own-fields")))))
}

// inPods is a subject of a role, deployed in a namespace, with the environment of its container.
const inPods = `apiVersion: fleetproof/v1
kind: Subject
name: deployed
version: v1
processes:
  - roles: [%s]
    fieldManager: acme
    manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {namespace: %s, name: keeper}
        spec:
          selector: {matchLabels: {app: keeper}}
          template:
            metadata: {labels: {app: keeper}, finalizers: [example.com/running]}
            spec: {containers: [{name: main, image: "keeper:1", env: [%s]}]}
`

// runPods plays a kubelet that runs the keeper for each Pod. The Pod's finalizer keeps it until that has ended.
func (o owner) runPods() {
	ctx, program := o.t.Context(), o.keeper()
	// A watch from the present would wait for the watch cache, which stalls on a quiet kind.
	pods, err := o.client.Watch(ctx, &corev1.PodList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	o.Expect(err).NotTo(HaveOccurred())
	done := make(chan struct{})
	o.t.Cleanup(func() { <-done })
	patch := func(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }
	go func() {
		defer close(done)
		running := map[types.UID]*process.Process{}
		for event := range pods.ResultChan() {
			var err error
			switch pod, isPod := event.Object.(*corev1.Pod); {
			case !isPod:
				err = fmt.Errorf("the watch on Pods broke: %v", event.Object)
			case event.Type == watch.Added:
				running[pod.UID], err = process.Start(io.Discard, func(string) (process.Command, error) {
					return process.Command{Arguments: []string{program, "-elect", "-hostname=" + pod.Name, "-kubeconfig=" + o.dir + "/pod-kubeconfig"}}, nil
				})
				if err == nil {
					err = o.client.Status().Patch(ctx, pod, patch(`{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`))
				}
			case pod.DeletionTimestamp != nil && running[pod.UID] != nil:
				running[pod.UID].Stop(0)
				delete(running, pod.UID)
				err = o.client.Patch(ctx, pod, patch(`{"metadata": {"finalizers": null}}`))
			}
			if err != nil && ctx.Err() == nil {
				o.t.Error(err)
			}
		}
		for _, left := range running {
			if left != nil {
				left.Stop(0)
			}
		}
	}()
}

// unshared lends clusters as if the run had made them, which is how kind's are treated.
type unshared struct{ clusters.Backend }

func (b unshared) Create(ctx context.Context, name string) (*clusters.Cluster, error) {
	cluster, err := b.Backend.Create(ctx, name)
	if err == nil {
		cluster.Shared = false
	}
	return cluster, err
}

// asOnKind runs some cells with the whole cluster hub standing for every cluster.
func (o owner) asOnKind(subject string, cells ...string) *reports.Report {
	options, err := suites.Request{Subject: o.write("subject.yaml", subject), Matrices: []string{"testdata/copies"}, Filter: reports.Filter{Cells: cells}}.Options()
	o.Expect(err).NotTo(HaveOccurred())
	backend := clusters.Existing{Kubeconfig: o.dir + "/kubeconfig", Endpoints: map[string]clusters.Endpoint{}}
	for _, cluster := range options.Topology.Clusters() {
		backend.Endpoints[cluster.Name] = clusters.Endpoint{Context: "hub"}
	}
	options.Backend = unshared{backend}
	plan, err := framework.NewPlan(options)
	o.Expect(err).NotTo(HaveOccurred())
	return plan.Run(o.t.Context(), 1, nil)
}

func TestOrdinarySubjectsOnAWholeCluster(t *testing.T) {
	whole, topology := newUser(t).lendWhole("hub")
	whole.Expect(clusters.WriteKubeconfig(whole.dir+"/pod-kubeconfig", "pod", whole.cluster.Config)).To(Succeed())
	whole.runPods()
	try := func(name string, test func(owner)) {
		t.Run(name, func(t *testing.T) {
			o := whole
			o.WithT, o.t = NewWithT(t), t
			test(o)
			var leases coordinationv1.LeaseList
			o.Expect(o.client.List(t.Context(), &leases, client.InNamespace("default"))).To(Succeed())
			o.Expect(leases.Items).To(BeEmpty())
		})
	}

	try("a local one sees the system namespaces and leaves nothing", func(o owner) {
		chosen := cells("copies/namespaces", "copies/account", "copies/source-deleted")
		o.verify(0, o.on(topology, append(copies("--subject", o.copier("-elect", "")), chosen...)...)...)
		o.Expect(o.outcomes()).To(And(HaveLen(4), HaveEach(reports.Passed)))
		var accounts corev1.ServiceAccountList
		o.Expect(o.client.List(o.t.Context(), &accounts, client.InNamespace("default"))).To(Succeed())
		o.Expect(accounts.Items).To(ConsistOf(HaveField("Name", "default")))
	})
	try("a built-in one under another name does not pass unjudged", func(o owner) {
		// To the harness this is kcp: a control plane whose controllers do not write under the name that it expects.
		subject := o.subject("sweeper", `["false"]`, "    builtIn: true\n    fieldManager: kcp")
		o.Expect(o.verify(2, o.on(topology, "--matrix", testdata+"sweep", "--subject", subject, "--cell", "sweep/empty")...)).
			To(ContainSubstring(`field manager "kube-controller-manager" did the job of process sweeper`))
	})
	try("a deployed leader is restarted without waiting for its Lease", func(o owner) {
		subject := o.write("subject.yaml", fmt.Sprintf(inPods, "copier", "default", ""))
		o.verify(1, o.on(topology, append(copies("--subject", subject), cells("copies/unmet", "copies/copy/name=first")...)...)...)
		o.Expect(o.report().Results).To(HaveExactElements(HaveField("Outcome", reports.Failed), HaveField("Outcome", reports.Passed)))
	})
	try("teardown leaves a deployed one its Namespace", func(o owner) {
		subject := fmt.Sprintf(inPods, "copier", "acme", "") + "      - {apiVersion: v1, kind: Namespace, metadata: {name: acme}}\n"
		report := o.asOnKind(subject, "copies/copy")
		o.Expect(report.ExitCode()).To(BeZero(), report.Summary)
		o.Expect(report.Totals).To(HaveKeyWithValue(reports.Passed, 2))
	})
	try("a deployed member agent is told that it cannot reach the hub", func(o owner) {
		const cell = "claim/agent-joins"
		subject := o.write("subject.yaml", fmt.Sprintf(inPods, "member-agent", "default", `{name: HUB, value: "${hub.url}"}`))
		o.Expect(o.verify(2, o.on(topology, "--subject", subject)...)).To(ContainSubstring("manifests take no reference such as ${hub.url}"))
		report := o.asOnKind(fmt.Sprintf(inPods, "member-agent", "default", "")+"needs: {members: 1}", cell)
		o.Expect(report.Results).To(HaveEach(And(HaveField("Outcome", reports.Unsupported), HaveField("Message", ContainSubstring("how to reach the hub")))))
	})
}
