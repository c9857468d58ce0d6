package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

// The wrappers sit between a good fake and the API server, so that no fake has any misbehaviour in it.
// They are for what drop, change and hide cannot say. Any other mutant belongs in its contract.

type object = map[string]any

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// requests selects by method, resource and subresource.
type requests struct {
	method   string
	resource schema.GroupVersionResource
	status   bool
}

func (q requests) has(r *http.Request) bool {
	return strings.Contains(r.URL.Path+"/", "/"+q.resource.Resource+"/") && r.Method == q.method && q.status == (path.Base(r.URL.Path) == "status")
}

// intercepting also asks for JSON, which is all that the wrappers read.
func intercepting(selected func(*http.Request) bool, handle func(*http.Request, http.RoundTripper) (*http.Response, error)) fakecmd.Interpose {
	return func(_ context.Context, config *rest.Config) error {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				if !selected(r) {
					return next.RoundTrip(r)
				}
				r = r.Clone(r.Context())
				r.Header.Set("Accept", strings.ReplaceAll(r.Header.Get("Accept"), "vnd.kubernetes.protobuf", "json"))
				return handle(r, next)
			})
		})
		return nil
	}
}

// sending rewrites the bodies of requests.
func sending(selected requests, change func(object)) fakecmd.Interpose {
	return intercepting(selected.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if err := changeBody(r, change); err != nil {
			return nil, err
		}
		return next.RoundTrip(r)
	})
}

func changeBody(r *http.Request, change func(object)) error {
	var body object
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return err
	}
	change(body)
	text, err := json.Marshal(body)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(text)), int64(len(text))
	return err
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

// hearingNotFound answers in the API server's place, as it does when an object's namespace is missing.
func hearingNotFound(selected requests) fakecmd.Interpose {
	return intercepting(selected.has, func(*http.Request, http.RoundTripper) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody}, nil
	})
}

func readAll(body io.ReadCloser) []byte {
	defer func() { _ = body.Close() }()
	text, _ := io.ReadAll(body) // A body that is cut short fails to decode.
	return text
}

// rewriting changes whole answers.
func rewriting(selected func(*http.Request) bool, change func([]byte) []byte) fakecmd.Interpose {
	return intercepting(selected, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err == nil && response.StatusCode == http.StatusOK {
			response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(change(readAll(response.Body)))), -1
		}
		return response, err
	})
}

// listingNo empties each list of a resource. Watches and gets still work.
func listingNo(resource schema.GroupVersionResource) fakecmd.Interpose {
	return rewriting(func(r *http.Request) bool {
		return r.Method == http.MethodGet && path.Base(r.URL.Path) == resource.Resource && !r.URL.Query().Has("watch")
	}, func(body []byte) []byte {
		list := object{}
		_ = json.Unmarshal(body, &list)
		list["items"] = []any{}
		body, _ = json.Marshal(list)
		return body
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
	} else if metadata, _ := document["metadata"].(object); metadata["name"] != nil {
		change(document)
	}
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

// keepsFirst holds a field of each object at the value that it was first seen with.
func keepsFirst(path ...string) func(object) {
	var first sync.Map
	return func(o object) {
		if value, found, _ := unstructured.NestedFieldCopy(o, path...); found {
			value, _ = first.LoadOrStore(o["metadata"].(object)["name"], value)
			set(value, path...)(o)
		}
	}
}

func both(first, second fakecmd.Interpose) fakecmd.Interpose {
	return func(ctx context.Context, config *rest.Config) error {
		return errors.Join(first(ctx, config), second(ctx, config))
	}
}
