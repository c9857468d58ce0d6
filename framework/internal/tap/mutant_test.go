package tap_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/internal/testcluster"
	"github.com/fleetproof/fleetproof/matrix"
)

// mutantRig has Services, which have a status, in a namespace of its own.
type mutantRig struct {
	rig
	namespace string
	honest    corev1client.ServiceInterface
	hits      *atomic.Int32
}

func TestMutants(t *testing.T) {
	admin := testcluster.Start(t).Config
	for name, test := range map[string]func(mutantRig){
		"drop": dropsWrites, "change": changesWrites, "null": keepsFields, "verbs": selectsByVerb, "expressions": describesWrites,
		"rename": renames, "read": changesReads, "hide": hides,
	} {
		for _, encoding := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
			t.Run(name+" in "+encoding, func(t *testing.T) {
				r := mutantRig{rig: rig{WithT: NewWithT(t), t: t, encoding: encoding}, namespace: "n" + rand.String(8), hits: &atomic.Int32{}}
				r.SetDefaultEventuallyTimeout(30 * time.Second)
				var err error
				r.tap, err = tap.Start(admin, []matrix.Kind{{APIVersion: "v1", Kind: "Service", Resource: "services", Namespaced: true}})
				r.Expect(err).NotTo(HaveOccurred())
				t.Cleanup(r.tap.Close)
				core := corev1client.NewForConfigOrDie(r.withEncoding(r.tap.Join("honest")))
				r.Expect(core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.namespace}}, metav1.CreateOptions{})).NotTo(BeNil())
				r.honest = core.Services(r.namespace)
				test(r)
			})
		}
	}
}

// with returns a client under a mutant. Its condition may be nil.
func (r mutantRig) with(mutant matrix.Mutant, when func(matrix.Write) bool, patch matrix.Object) corev1client.ServiceInterface {
	actor := r.tap.Join("mutant")
	actor.Mutant = &tap.Mutant{Mutant: mutant, Hit: func() { r.hits.Add(1) }, Applies: func(_ *matrix.Mutation, write matrix.Write) (bool, matrix.Object) {
		return when == nil || when(write), patch
	}}
	return corev1client.NewForConfigOrDie(r.withEncoding(actor)).Services(r.namespace)
}

func service(name string, labels map[string]string) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "example.com"}}
}

func labelled(key string, value any) matrix.Object {
	return matrix.Object{"metadata": matrix.Object{"labels": matrix.Object{key: value}}}
}

func (r mutantRig) given(name string) *corev1.Service {
	created, err := r.honest.Create(r.t.Context(), service(name, map[string]string{"old": "yes"}), metav1.CreateOptions{})
	r.Expect(err).NotTo(HaveOccurred())
	return created
}

func (r mutantRig) stored(name string) (*corev1.Service, error) {
	return r.honest.Get(r.t.Context(), name, metav1.GetOptions{})
}

// updates are the ways to give a Service the label new.
var updates = []string{"put", "merge", "strategic", "json", "apply"}

func (r mutantRig) update(api corev1client.ServiceInterface, way, name string) (*corev1.Service, error) {
	if way == "put" {
		return api.Update(r.t.Context(), service(name, map[string]string{"old": "yes", "new": "yes"}), metav1.UpdateOptions{})
	}
	sort, body := types.MergePatchType, `{"metadata": {"labels": {"new": "yes"}}}`
	switch way {
	case "strategic":
		sort = types.StrategicMergePatchType
	case "json":
		sort, body = types.JSONPatchType, `[{"op": "add", "path": "/metadata/labels/new", "value": "yes"}]`
	case "apply":
		sort, body = types.ApplyPatchType, fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata: {name: %s, labels: {new: 'yes'}}\nspec: {type: ExternalName, externalName: example.com}", name)
	}
	return api.Patch(r.t.Context(), name, sort, []byte(body), metav1.PatchOptions{FieldManager: "test"})
}

func (r mutantRig) report(api corev1client.ServiceInterface, on *corev1.Service) (*corev1.Service, error) {
	on = on.DeepCopy()
	on.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Test", LastTransitionTime: metav1.Now()}}
	return api.UpdateStatus(r.t.Context(), on, metav1.UpdateOptions{})
}

func dropsWrites(r mutantRig) {
	ctx, api, before := r.t.Context(), r.with(matrix.Mutant{Drop: &matrix.Mutation{}}, nil, nil), r.given("a")
	r.Expect(api.Create(ctx, service("b", nil), metav1.CreateOptions{})).To(HaveField("Name", "b"))
	for _, way := range updates {
		r.Expect(r.update(api, way, "a")).To(HaveField("Labels", HaveKey("new")), way)
	}
	r.Expect(r.report(api, before)).To(HaveField("Status.Conditions", HaveLen(1)))
	r.Expect(api.Delete(ctx, "a", *metav1.NewPreconditionDeleteOptions(string(before.UID)))).To(Succeed())
	r.Expect(r.honest.List(ctx, metav1.ListOptions{})).To(HaveField("Items", ConsistOf(HaveField("ResourceVersion", before.ResourceVersion))))
	r.Expect(r.hits.Load()).To(BeEquivalentTo(len(updates) + 3))
}

func changesWrites(r mutantRig) {
	api := r.with(matrix.Mutant{Change: &matrix.Mutation{}}, nil, labelled("example.com/bug", "yes"))
	r.Expect(api.Create(r.t.Context(), service("a", nil), metav1.CreateOptions{})).NotTo(BeNil())
	r.Expect(r.stored("a")).To(HaveField("Labels", HaveKey("example.com/bug")))
	for _, way := range updates {
		r.given(way)
		r.Expect(r.update(api, way, way)).NotTo(BeNil())
		r.Expect(r.stored(way)).To(HaveField("Labels", Equal(map[string]string{"old": "yes", "new": "yes", "example.com/bug": "yes"})), way)
	}
	r.Expect(api.Delete(r.t.Context(), "a", metav1.DeleteOptions{})).To(Succeed())
	r.Expect(r.hits.Load()).To(BeEquivalentTo(len(updates) + 1))

	api = r.with(matrix.Mutant{Change: &matrix.Mutation{Verb: "status"}}, nil, matrix.Object{"status": matrix.Object{"conditions": nil}})
	r.Expect(r.report(api, r.given("b"))).To(HaveField("Status.Conditions", BeEmpty()))
}

func keepsFields(r mutantRig) {
	api := r.with(matrix.Mutant{Change: &matrix.Mutation{}}, nil, labelled("new", nil))
	for _, way := range updates {
		r.given(way)
		r.Expect(r.update(api, way, way)).To(HaveField("Labels", Equal(map[string]string{"old": "yes"})), way)
	}
	r.hits.Store(0)
	r.Expect(api.Patch(r.t.Context(), "merge", types.MergePatchType, []byte(`{"metadata": {"labels": {"old": null}}}`), metav1.PatchOptions{})).
		To(HaveField("Labels", BeEmpty()), "the process's own null still removes")
	r.Expect(r.hits.Load()).To(BeZero(), "a change that makes no difference is no hit")
}

func selectsByVerb(r mutantRig) {
	ctx := r.t.Context()
	for _, verb := range []string{"create", "update", "status", "delete"} {
		api := r.with(matrix.Mutant{Drop: &matrix.Mutation{Kind: "Service", Verb: verb}}, nil, nil)
		var dropped []string
		note := func(what string, err error) {
			if r.Expect(err).NotTo(HaveOccurred()); r.hits.Swap(0) > 0 {
				dropped = append(dropped, what)
			}
		}
		note("status", errorOf(r.report(api, r.given(verb))))
		note("create", errorOf(api.Create(ctx, service(verb+"-posted", nil), metav1.CreateOptions{})))
		note("create by apply", errorOf(r.update(api, "apply", verb+"-applied")))
		note("update by apply", errorOf(r.update(api, "apply", verb)))
		note("update", errorOf(r.update(api, "merge", verb)))
		note("delete", api.Delete(ctx, verb, metav1.DeleteOptions{}))
		r.Expect(dropped).To(And(HaveEach(HavePrefix(verb)), HaveLen(map[string]int{"create": 2, "update": 2, "status": 1, "delete": 1}[verb])))
	}
	r.Expect(r.with(matrix.Mutant{Drop: &matrix.Mutation{Kind: "Pod"}}, nil, nil).Create(ctx, service("other-kind", nil), metav1.CreateOptions{})).NotTo(BeNil())
	r.Expect(r.stored("other-kind")).NotTo(BeNil())
}

func describesWrites(r mutantRig) {
	ctx, seen := r.t.Context(), make(chan matrix.Write, 10)
	api := r.with(matrix.Mutant{Drop: &matrix.Mutation{}}, func(write matrix.Write) bool { seen <- write; return false }, nil)
	labels := func(keys ...any) OmegaMatcher {
		return WithTransform(func(object matrix.Object) (have []string) {
			for key := range (&unstructured.Unstructured{Object: object}).GetLabels() {
				have = append(have, key)
			}
			return have
		}, ConsistOf(keys...))
	}
	for _, way := range updates {
		r.given(way)
		r.Expect(r.update(api, way, way)).NotTo(BeNil())
		r.Expect(seen).To(Receive(And(HaveField("Change", "updated"), HaveField("OldObject", labels("old")), HaveField("Object", labels("old", "new")))), way)
	}
	for _, name := range []string{"example.com/a", "example.com/b"} {
		r.Expect(api.Patch(ctx, "strategic", types.StrategicMergePatchType, fmt.Appendf(nil, `{"metadata": {"finalizers": [%q]}}`, name), metav1.PatchOptions{})).NotTo(BeNil())
	}
	r.Expect(seen).To(Receive())
	r.Expect(seen).To(Receive(HaveField("Object", HaveKeyWithValue("metadata", HaveKeyWithValue("finalizers", HaveLen(2))))), "a strategic patch merges lists")
	r.Expect(api.Delete(ctx, "put", metav1.DeleteOptions{})).To(Succeed())
	r.Expect(seen).To(Receive(And(HaveField("Change", "removed"), HaveField("Object", labels("old", "new")))))
	r.Expect(api.Delete(ctx, "put", metav1.DeleteOptions{})).To(Satisfy(apierrors.IsNotFound))
	r.Expect(errorOf(r.update(api, "merge", "put"))).To(Satisfy(apierrors.IsNotFound))
	r.Expect(seen).NotTo(Receive(), "a write to what is gone has no object for an expression")
	r.Expect(r.hits.Load()).To(BeZero())
}

func renames(r mutantRig) {
	api := r.with(matrix.Mutant{Change: &matrix.Mutation{Verb: "create"}}, nil, matrix.Object{"metadata": matrix.Object{"name": "b"}})
	r.Expect(api.Create(r.t.Context(), service("a", nil), metav1.CreateOptions{})).To(HaveField("Name", "b"))
	r.Expect(r.tap.Requests(r.t.Context())).To(ContainElement(And(HaveField("Actor", "mutant"), HaveField("Name", "b"))))
}

func (r mutantRig) watch(api corev1client.ServiceInterface) <-chan watch.Event {
	stream, err := api.Watch(r.t.Context(), metav1.ListOptions{ResourceVersion: r.given("mark").ResourceVersion})
	r.Expect(err).NotTo(HaveOccurred())
	return stream.ResultChan()
}

func changesReads(r mutantRig) {
	ctx, api := r.t.Context(), r.with(matrix.Mutant{Change: &matrix.Mutation{Verb: "read"}}, nil, labelled("bug", "yes"))
	events, changed := r.watch(api), HaveField("Labels", HaveKey("bug"))
	r.given("a")
	r.Eventually(events).Should(Receive(HaveField("Object", changed)))
	r.Expect(api.Get(ctx, "a", metav1.GetOptions{})).To(changed)
	r.Expect(api.List(ctx, metav1.ListOptions{})).To(HaveField("Items", HaveEach(changed)))
	r.Expect(r.update(api, "merge", "a")).To(changed)
	r.Expect(r.stored("a")).NotTo(changed)
	r.Expect(errorOf(api.Get(ctx, "missing", metav1.GetOptions{}))).To(Satisfy(apierrors.IsNotFound))
}

func hides(r mutantRig) {
	ctx, api := r.t.Context(), r.with(matrix.Mutant{Hide: &matrix.Mutation{}}, func(write matrix.Write) bool {
		return write.Change == "updated" || strings.HasPrefix((&unstructured.Unstructured{Object: write.Object}).GetName(), "hidden")
	}, nil)
	events := r.watch(api)
	r.given("hidden")
	r.Expect(r.update(r.honest, "merge", "mark")).NotTo(BeNil())
	r.given("shown")
	var first watch.Event
	r.Eventually(events).Should(Receive(&first))
	r.Expect(first.Object).To(HaveField("Name", "shown"))
	r.Expect(api.List(ctx, metav1.ListOptions{})).To(HaveField("Items", ConsistOf(HaveField("Name", "mark"), HaveField("Name", "shown"))))
	r.Expect(api.Get(ctx, "hidden", metav1.GetOptions{})).To(HaveField("Name", "hidden"))
	r.Expect(r.hits.Load()).To(BeEquivalentTo(3))

	api = r.with(matrix.Mutant{Hide: &matrix.Mutation{}, Change: &matrix.Mutation{Verb: "read"}}, nil, labelled("bug", "yes"))
	r.Expect(api.Get(ctx, "hidden", metav1.GetOptions{})).To(HaveField("Labels", HaveKey("bug")), "what cannot be hidden is still changed")
}
