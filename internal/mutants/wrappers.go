package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

// The wrappers sit between a good fake and the API server, so that no fake has any misbehaviour in it.

type object = map[string]any

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// requests selects by method, resource and subresource. An empty method means any write, and an empty resource any.
type requests struct {
	method   string
	resource schema.GroupVersionResource
	status   bool
}

func (q requests) has(r *http.Request) bool {
	if q.method == "" {
		return r.Method != http.MethodGet
	}
	return r.Method == q.method && strings.Contains(r.URL.Path+"/", "/"+q.resource.Resource+"/") && q.status == (path.Base(r.URL.Path) == "status")
}

func intercepting(selected func(*http.Request) bool, handle func(*http.Request, http.RoundTripper) (*http.Response, error)) fakecmd.Interpose {
	return func(_ context.Context, config *rest.Config) error {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				if !selected(r) {
					return next.RoundTrip(r)
				}
				return handle(r.Clone(r.Context()), next)
			})
		})
		return nil
	}
}

// sending rewrites the bodies of requests.
func sending(selected requests, change func(object)) fakecmd.Interpose {
	return intercepting(selected.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		var body object
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			return nil, err
		}
		change(body)
		text, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(text)), int64(len(text))
		return next.RoundTrip(r)
	})
}

// dropping makes writes dry runs, so that the fake believes in them and nothing happens.
func dropping(selected requests) fakecmd.Interpose {
	return intercepting(selected.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		r.URL.RawQuery = "dryRun=All"
		if r.Method == http.MethodDelete {
			// Options in a body would take the place of those in the query.
			r.Body, r.ContentLength = nil, 0
		}
		return next.RoundTrip(r)
	})
}

// hearingSuccess turns a conflict into the answer that the fake hoped for.
func hearingSuccess(selected requests) fakecmd.Interpose {
	return intercepting(selected.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err == nil && response.StatusCode == http.StatusConflict {
			_ = response.Body.Close()
			response.StatusCode = http.StatusCreated
			response.Body, err = r.GetBody()
		}
		return response, err
	})
}

// seeing rewrites the objects that the fake is given, alone, in lists and in watches.
func seeing(resource schema.GroupVersionResource, change func(object)) fakecmd.Interpose {
	selected := func(r *http.Request) bool { return strings.Contains(r.URL.Path+"/", "/"+resource.Resource+"/") }
	return intercepting(selected, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err != nil || response.StatusCode/100 != 2 {
			return response, err
		}
		original := response.Body
		reader, writer := io.Pipe()
		response.Body, response.ContentLength = reader, -1
		go func() {
			defer func() { _ = original.Close() }()
			var err error
			for decoder := json.NewDecoder(original); err == nil; {
				var document object
				if err = decoder.Decode(&document); err == nil {
					each(document, change)
					err = json.NewEncoder(writer).Encode(document)
				}
			}
			writer.CloseWithError(err)
		}()
		return response, nil
	})
}

func each(document object, change func(object)) {
	if items, isList := document["items"].([]any); isList {
		for _, item := range items {
			each(item.(object), change)
		}
	} else if inEvent, isEvent := document["object"].(object); isEvent {
		each(inEvent, change)
	} else if document["spec"] != nil {
		change(document)
	}
}

// event is an object that has appeared or changed, and a client with the fake's own identity.
type event struct {
	*unstructured.Unstructured
	ctx    context.Context //nolint:containedctx // It lives for one call, and keeps the table of mutants short.
	client dynamic.Interface
}

// also acts beside the fake, until act returns true.
func also(resource schema.GroupVersionResource, act func(event) bool) fakecmd.Interpose {
	return func(ctx context.Context, config *rest.Config) error {
		client, err := dynamic.NewForConfig(config)
		if err != nil {
			return err
		}
		list, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		watcher, err := client.Resource(resource).Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
		if err != nil {
			return err
		}
		go func() {
			defer watcher.Stop()
			for seen := range watcher.ResultChan() {
				if changed, is := seen.Object.(*unstructured.Unstructured); is && seen.Type != watch.Deleted && act(event{changed, ctx, client}) {
					return
				}
			}
		}()
		return nil
	}
}

// patch reports whether the merge patch was applied to the event's object.
func (e event) patch(resource schema.GroupVersionResource, patch string, subresource ...string) bool {
	_, err := e.client.Resource(resource).Namespace(e.GetNamespace()).Patch(e.ctx, e.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	return err == nil
}

func set(value any, path ...string) func(object) {
	return func(o object) { _ = unstructured.SetNestedField(o, value, path...) }
}

func unset(path ...string) func(object) {
	return func(o object) { unstructured.RemoveNestedField(o, path...) }
}

// inEach applies a change to every item of a list.
func inEach(change func(object), path ...string) func(object) {
	return func(o object) {
		value, _, _ := unstructured.NestedFieldNoCopy(o, path...)
		items, _ := value.([]any)
		for _, item := range items {
			change(item.(object))
		}
	}
}

func exits(event) bool {
	os.Exit(0)
	return true
}

// recovers logs what a controller does when it has recovered from a panic, and goes on working.
func recovers(event) bool {
	fmt.Fprintln(os.Stderr, `E0101 runtime.go:1] "Observed a panic" panic="nil map"`)
	return true
}

func both(first, second fakecmd.Interpose) fakecmd.Interpose {
	return func(ctx context.Context, config *rest.Config) error {
		return errors.Join(first(ctx, config), second(ctx, config))
	}
}
