package tap_test

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/internal/testcluster"
	"github.com/fleetproof/fleetproof/matrix"
)

var kinds = []matrix.Kind{{APIVersion: "v1", Kind: "ConfigMap", Resource: "configmaps", Namespaced: true}}

// rig is a tap and a recorder of its own on the shared API server. ConfigMaps can be spoken in either encoding.
type rig struct {
	*WithT
	t        *testing.T
	tap      *tap.Tap
	recorder *recorder.Recorder
	encoding string
}

func newRig(t *testing.T, admin *rest.Config, encoding string) rig {
	r := rig{WithT: NewWithT(t), t: t, encoding: encoding}
	r.SetDefaultEventuallyTimeout(30 * time.Second)
	var err error
	r.tap, err = tap.Start(admin, kinds)
	r.Expect(err).NotTo(HaveOccurred())
	r.recorder, err = recorder.Start(t.Context(), admin, r.tap, kinds)
	r.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { r.recorder.Stop(); r.tap.Close() })
	return r
}

func TestTap(t *testing.T) {
	admin := testcluster.Start(t).Config
	for name, test := range map[string]func(rig){"authors": authors, "watch faults": watchFaults, "request faults": requestFaults, "tokens": tokens, "outages": outages,
		"the server's own objects": serversOwn, "execs": execs} {
		for _, encoding := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
			t.Run(name+" in "+encoding, func(t *testing.T) { test(newRig(t, admin, encoding)) })
		}
	}
}

func (r rig) join(name string) (*tap.Actor, corev1client.ConfigMapInterface) {
	actor := r.tap.Join(name)
	return actor, corev1client.NewForConfigOrDie(r.withEncoding(actor)).ConfigMaps("default")
}

func (r rig) create(api corev1client.ConfigMapInterface) (*corev1.ConfigMap, error) {
	return api.Create(r.t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "c-"}}, metav1.CreateOptions{})
}

func (r rig) story() (lines []string) {
	cluster, err := r.recorder.View("").History(r.t.Context())
	r.Expect(err).NotTo(HaveOccurred())
	for _, version := range cluster.Versions {
		if version.Object.GetNamespace() == "default" {
			lines = append(lines, version.Author+" "+string(version.Change))
		}
	}
	return lines
}

func authors(r rig) {
	ctx := r.t.Context()
	_, ann := r.join("ann")
	_, bob := r.join("bob")
	first, err := r.create(ann)
	r.Expect(err).NotTo(HaveOccurred())
	patch := func(api corev1client.ConfigMapInterface, finalizers string, dryRun ...string) {
		body := []byte(`{"metadata": {"finalizers": ` + finalizers + `}}`)
		r.Expect(api.Patch(ctx, first.Name, types.MergePatchType, body, metav1.PatchOptions{DryRun: dryRun})).NotTo(BeNil())
	}
	r.Expect(bob.Delete(ctx, first.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})).To(Succeed())
	patch(bob, `["example.com/hold"]`)
	patch(ann, `["example.com/hold"]`)
	r.Expect(ann.Delete(ctx, first.Name, metav1.DeleteOptions{})).To(Succeed())
	patch(ann, `null`, metav1.DryRunAll)
	patch(bob, `null`)
	second, err := r.create(bob)
	r.Expect(ann.Delete(ctx, second.Name, metav1.DeleteOptions{}), err).To(Succeed())
	r.Expect(r.story()).To(Equal([]string{"ann created", "bob updated", "ann updated", "bob removed", "bob created", "ann removed"}))
}

func watchFaults(r rig) {
	watcher, api := r.join("watcher")
	_, writer := r.join("writer")
	open := func() <-chan watch.Event {
		list, err := api.List(r.t.Context(), metav1.ListOptions{})
		r.Expect(err).NotTo(HaveOccurred())
		all := corev1client.NewForConfigOrDie(r.withEncoding(watcher)).ConfigMaps("")
		stream, err := all.Watch(r.t.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		r.Expect(err).NotTo(HaveOccurred())
		return stream.ResultChan()
	}
	inject := func(effect matrix.Effect) *tap.Fault {
		fault := &tap.Fault{Actor: watcher.Name, Fault: matrix.Fault{Do: effect, Kind: "ConfigMap"}}
		r.tap.Inject(fault)
		return fault
	}

	hold, events := inject(matrix.HoldWatch), open()
	created, err := r.create(writer)
	r.Expect(err).NotTo(HaveOccurred())
	r.Eventually(hold.Hit).Should(BeTrue())
	r.Expect(events).NotTo(Receive())
	hold.Lift()
	r.Eventually(events).Should(Receive(HaveField("Object", HaveField("Name", created.Name))))
	revision, _ := strconv.ParseUint(created.ResourceVersion, 10, 64)
	r.Eventually(watcher.Activity).Should(HaveField("Watches", ConsistOf(tap.Watch{Kind: "ConfigMap", Delivered: revision})))

	inject(matrix.ExpireWatch)
	r.Eventually(events).Should(Receive(HaveField("Object", WithTransform(apierrors.FromObject, Satisfy(apierrors.IsResourceExpired)))))
	r.Expect(watcher.Activity().Owed).To(ConsistOf("ConfigMap"))
	events = open()
	r.Expect(watcher.Activity().Owed).To(BeEmpty())
	inject(matrix.CutWatch)
	r.Eventually(events).Should(BeClosed())

	r.Expect(writer.Delete(r.t.Context(), created.Name, metav1.DeleteOptions{})).To(Succeed())
	r.Expect(api.Watch(r.t.Context(), metav1.ListOptions{})).NotTo(BeNil())
	r.Expect(watcher.Activity().Watches).To(ConsistOf(HaveField("Delivered", BeNumerically(">", revision))),
		"a watch from the present does not owe a removal that came before it")
}

func (r rig) withEncoding(actor *tap.Actor) *rest.Config {
	config := actor.Config()
	config.ContentType, config.AcceptContentTypes = r.encoding, r.encoding
	return config
}

func requestFaults(r rig) {
	actor, api := r.join("ann")
	var killed atomic.Bool
	actor.Kill = func() { killed.Store(true) }
	inject := func(fault matrix.Fault) *tap.Fault {
		aimed := &tap.Fault{Actor: actor.Name, Fault: fault}
		r.tap.Inject(aimed)
		return aimed
	}
	for effect, is := range map[matrix.Effect]func(error) bool{
		matrix.Conflict: apierrors.IsConflict, matrix.ServerError: apierrors.IsInternalError,
		matrix.Timeout: apierrors.IsTimeout, matrix.Partition: apierrors.IsServiceUnavailable,
	} {
		fault := inject(matrix.Fault{Do: effect})
		r.Expect(errorOf(r.create(api))).To(Satisfy(is), string(effect))
		fault.Lift()
	}
	r.Expect(r.story()).To(BeEmpty())

	inject(matrix.Fault{Do: matrix.LoseResponse, Nth: 2})
	inject(matrix.Fault{Do: matrix.Crash, Nth: 3})
	r.Expect(r.create(api)).NotTo(BeNil())
	r.Expect(errorOf(r.create(api))).To(HaveOccurred())
	r.Expect(killed.Load()).To(BeFalse())
	r.Expect(errorOf(r.create(api))).To(HaveOccurred())
	r.Expect(killed.Load()).To(BeTrue())
	r.Expect(r.story()).To(HaveLen(3), "a write whose answer is lost is applied all the same")

	pause, done := inject(matrix.Fault{Do: matrix.Pause, Verb: "create"}), make(chan error)
	go func() { _, err := r.create(api); done <- err }()
	r.Eventually(pause.Met).ShouldNot(BeNil())
	r.Expect(r.story()).To(HaveLen(3))
	pause.Lift()
	r.Expect(<-done).To(Succeed())
	r.Expect(r.story()).To(HaveLen(4))
}

func errorOf[T any](_ T, err error) error { return err }

func tokens(r rig) {
	actor, api := r.join("ann")
	r.Expect(api.List(r.t.Context(), metav1.ListOptions{})).NotTo(BeNil())
	actor.Leave()
	r.Expect(errorOf(api.List(r.t.Context(), metav1.ListOptions{}))).To(Satisfy(apierrors.IsUnauthorized))
}

func outages(r rig) {
	_, api := r.join("greedy")
	// The API server limits only the values, so long keys reach etcd's limit.
	huge := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "huge-"}, Data: map[string]string{}}
	for i := range 7000 {
		huge.Data[fmt.Sprintf("%0250d", i)] = ""
	}
	_, err := api.Create(r.t.Context(), huge, metav1.CreateOptions{})
	r.Expect(err).To(MatchError(MatchRegexp("etcdserver: |rpc error: ")))
	r.Expect(r.tap.Outage()).To(BeEmpty())
}

func serversOwn(r rig) {
	_, api := r.join("ann")
	system := corev1client.NewForConfigOrDie(r.withEncoding(r.tap.Join("server"))).ConfigMaps(metav1.NamespaceSystem)
	late := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "late-"}, Data: map[string]string{"a": "b"}}
	r.Expect(system.Create(r.t.Context(), late, metav1.CreateOptions{FieldManager: "kube-apiserver"})).NotTo(BeNil())
	made, err := r.create(api)
	r.Expect(err).NotTo(HaveOccurred())
	r.Eventually(r.recorder.Live).Should(ConsistOf(HaveField("GetName()", made.Name)))
}

// An exec asks for another protocol, which the tap's connection to the API server cannot carry.
func execs(r rig) {
	config := r.tap.Join("bob").Config()
	config.NextProtos = []string{"http/1.1"}
	client := corev1client.NewForConfigOrDie(config).RESTClient()
	err := client.Post().Namespace("default").Resource("pods").Name("absent").SubResource("exec").
		SetHeader("Connection", "Upgrade").SetHeader("Upgrade", "SPDY/3.1").Do(r.t.Context()).Error()
	r.Expect(apierrors.IsNotFound(err)).To(BeTrue(), "%v", err)
	r.Expect(r.tap.Outage()).To(BeEmpty())
}
