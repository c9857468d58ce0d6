package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"path"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

// otherVariable holds the kubeconfig of a cluster that a mutant has no business with.
const otherVariable = "OTHER_CLUSTER"

func namespaceMutants() []mutant {
	const builtIn, held = "namespace/built-in-objects/at=hub", "namespace/held-by-finalizer/kind=ConfigMap"
	deleting := func(act func(event) bool) func(event) bool {
		return func(e event) bool { return e.GetDeletionTimestamp() != nil && act(e) }
	}
	emptyOut := func(client dynamic.Interface, e event, namespace string) bool {
		return client.Resource(configMaps).Namespace(namespace).DeleteCollection(e.ctx, metav1.DeleteOptions{}, metav1.ListOptions{}) == nil
	}
	finalizing := func(r *http.Request) bool { return path.Base(r.URL.Path) == "finalize" }
	return []mutant{
		{clause: "NAMESPACE-1", name: "strips-finalizers", cell: held, misbehave: also(configMaps, deleting(func(e event) bool { return e.patch(configMaps, `{"metadata": {"finalizers": null}}`) }))},
		{clause: "NAMESPACE-2", name: "exits", cell: builtIn, misbehave: also(namespaces, deleting(exits))},
		{clause: "NAMESPACE-6", name: "never-looks-again", cell: held, misbehave: deafTo(configMaps)},
		{
			clause: "NAMESPACE-8", name: "sweeps-the-namesake", cell: "namespace/namesake/from=hub,other=member-1", other: "member-1",
			misbehave: withOther(func(other *rest.Config) fakecmd.Interpose {
				return also(namespaces, deleting(func(e event) bool { return emptyOut(dynamic.NewForConfigOrDie(other), e, e.GetName()) }))
			}),
		},
		// This is the bug that kcp fears.
		{clause: "NAMESPACE-9", name: "one-clusters-types-for-all", cell: "namespace/different-types", other: "member-1", misbehave: withOther(discoveringThrough)},
		{clause: "NAMESPACE-9", name: "discovers-once", cell: "namespace/late-type/at=hub", misbehave: discoveringOnce()},
		{
			clause: "NAMESPACE-10", name: "waits-for-the-namesake", cell: "namespace/stuck-elsewhere/stuck=hub", other: "hub",
			misbehave: withOther(func(other *rest.Config) fakecmd.Interpose {
				return intercepting(finalizing, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
					if _, err := dynamic.NewForConfigOrDie(other).Resource(namespaces).Get(r.Context(), path.Base(path.Dir(r.URL.Path)), metav1.GetOptions{}); err == nil {
						r = dryRun(r)
					}
					return next.RoundTrip(r)
				})
			}),
		},
		{clause: "NAMESPACE-11", name: "ignores-failed-discovery", cell: "namespace/api-unavailable", misbehave: hearing(isDiscovery, `"Stale"`, `"Current"`)},
		{clause: "NAMESPACE-12", name: "all-at-once", cell: "namespace/pods-first", misbehave: also(pods, deleting(func(e event) bool { return emptyOut(e.client, e, e.GetNamespace()) }))},
		{clause: "NAMESPACE-13", name: "revives-it", cell: "namespace/takes-nothing-new", misbehave: also(namespaces, revives), losesRaces: true},
		{clause: "NAMESPACE-14", name: "heeds-only-events", cell: "namespace/controller-was-down", misbehave: listingNo(namespaces)},
	}
}

func withOther(misbehave func(other *rest.Config) fakecmd.Interpose) fakecmd.Interpose {
	return func(ctx context.Context, config *rest.Config) error {
		other, err := configIn(otherVariable)
		if err != nil {
			return err
		}
		return misbehave(other)(ctx, config)
	}
}

func isDiscovery(r *http.Request) bool { return r.URL.Path == "/apis" }

func discoveringThrough(other *rest.Config) fakecmd.Interpose {
	return intercepting(isDiscovery, func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		transport, err := rest.TransportFor(other)
		if err != nil {
			return nil, err
		}
		r.Header.Del("Authorization")
		if r.URL, err = url.Parse(other.Host + r.URL.Path); err != nil {
			return nil, err
		}
		return transport.RoundTrip(r)
	})
}

func discoveringOnce() fakecmd.Interpose {
	var once sync.Once
	var first []byte
	return rewriting(isDiscovery, func(body []byte) []byte {
		once.Do(func() { first = body })
		return first
	})
}

// deafTo answers each watch of a resource with one that never delivers.
func deafTo(resource schema.GroupVersionResource) fakecmd.Interpose {
	watching := func(r *http.Request) bool {
		return path.Base(r.URL.Path) == resource.Resource && r.URL.Query().Has("watch")
	}
	return intercepting(watching, func(*http.Request, http.RoundTripper) (*http.Response, error) {
		silence, _ := io.Pipe()
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: silence}, nil
	})
}

// hearing replaces a text in answers.
func hearing(selected func(*http.Request) bool, old, replacement string) fakecmd.Interpose {
	return rewriting(selected, func(body []byte) []byte { return bytes.ReplaceAll(body, []byte(old), []byte(replacement)) })
}

// revives lets a namespace go once it is found to be stuck, and makes it again.
func revives(e event) bool {
	if !answered(e) {
		return false
	}
	unset("spec", "finalizers")(e.Object)
	// It has no retry, so it must not meet a conflict.
	e.SetResourceVersion("")
	_, err := e.client.Resource(namespaces).Update(e.ctx, e.Unstructured, metav1.UpdateOptions{}, "finalize")
	if err == nil {
		_, err = e.client.Resource(namespaces).Create(e.ctx, &unstructured.Unstructured{Object: namespaceNamed(e.GetName())}, metav1.CreateOptions{})
	}
	return err == nil
}
