// Package reactor is a fake that is made of rules: when an object is so, create, patch or delete that.
// A contract's YAML fakes run on it, and suites.StartFake starts one of those from Go.
package reactor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Object is a Kubernetes object, or part of one, in JSON's types.
type Object = map[string]any

// Options configure the fake.
type Options struct {
	// Rules are tried in order on each object of their kinds, until one has something to change.
	Rules []Rule
	// Reads are the kinds that rules look at besides their own object. A change to one has every object looked at again.
	Reads []schema.GroupVersionKind
	// Values are what rules see as State.Values, until Set changes them.
	Values Object
}

// Rule says what to do about one object.
type Rule struct {
	Kind schema.GroupVersionKind
	// React returns nil if there is nothing to do. It is called whenever anything may have changed, and must not change what it is given.
	React func(object Object, state State) (*Action, error)
}

// State is what a rule sees besides its object.
type State struct {
	// Objects holds those of each kind in Options.Reads, in order of name.
	Objects map[schema.GroupVersionKind][]Object
	Values  Object
}

// Reactor is the running fake.
type Reactor struct {
	fakes.Fake
	options Options
	loop    *loop.Loop[key]
	caches  map[schema.GroupVersionKind]loop.Cache[*unstructured.Unstructured]

	mu     sync.Mutex
	values Object
	err    error
}

type key struct {
	kind schema.GroupVersionKind
	client.ObjectKey
}

// Start runs the rules until the context ends.
func Start(ctx context.Context, config *rest.Config, options Options) (r *Reactor, err error) {
	r = &Reactor{options: options, values: options.Values, caches: map[schema.GroupVersionKind]loop.Cache[*unstructured.Unstructured]{}}
	if r.loop, err = loop.New[key](config); err != nil {
		return nil, err
	}
	// The loop's own client knows only the bundled kinds.
	if r.loop.Client, err = client.NewWithWatch(loop.Unthrottled(config), client.Options{}); err != nil {
		return nil, err
	}
	kinds := slices.Clone(options.Reads)
	for _, rule := range options.Rules {
		kinds = append(kinds, rule.Kind)
	}
	for _, kind := range kinds {
		if _, watched := r.caches[kind]; watched {
			continue
		}
		example, list := &unstructured.Unstructured{}, &unstructured.UnstructuredList{}
		example.SetGroupVersionKind(kind)
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		r.caches[kind] = loop.Watch(r.loop, example, list, func(_, after *unstructured.Unstructured) {
			if slices.Contains(options.Reads, kind) {
				r.enqueueAll()
			} else if after != nil {
				r.loop.Enqueue(key{kind, client.ObjectKeyFromObject(after)})
			}
		})
	}
	r.Fake, err = r.loop.Start(ctx, r.reconcile)
	return r, err
}

func (r *Reactor) enqueueAll() {
	for _, rule := range r.options.Rules {
		for _, object := range r.caches[rule.Kind].List() {
			r.loop.Enqueue(key{rule.Kind, client.ObjectKeyFromObject(object)})
		}
	}
}

// Set changes the values that rules see, and has every object looked at again.
func (r *Reactor) Set(change func(values Object) (Object, error)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	values, err := change(r.values)
	if err == nil {
		r.values = values
		r.enqueueAll()
	}
	return err
}

// Err returns the first error of a rule, or the first write that the API server found invalid. Trying those again would not help.
func (r *Reactor) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

func (r *Reactor) fail(ctx context.Context, object *unstructured.Unstructured, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err = fmt.Errorf("on %s %s: %w", object.GetKind(), object.GetName(), err)
	r.err = cmp.Or(r.err, err)
	logr.FromContextOrDiscard(ctx).Error(err, "rule failed")
}

func (r *Reactor) state() State {
	r.mu.Lock()
	state := State{Values: r.values, Objects: map[schema.GroupVersionKind][]Object{}}
	r.mu.Unlock()
	for _, kind := range r.options.Reads {
		objects := r.caches[kind].List()
		slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
			return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
		})
		state.Objects[kind] = []Object{}
		for _, object := range objects {
			state.Objects[kind] = append(state.Objects[kind], object.Object)
		}
	}
	return state
}

func (r *Reactor) reconcile(ctx context.Context, k key) (time.Duration, error) {
	object, state := r.caches[k.kind].Get(k.Namespace, k.Name), r.state()
	for _, rule := range r.options.Rules {
		if object == nil || rule.Kind != k.kind {
			continue
		}
		action, err := rule.React(object.Object, state)
		if err != nil {
			r.fail(ctx, object, err)
			break
		} else if action == nil {
			continue
		}
		switch changed, err := action.apply(ctx, r.loop.Client, object); {
		case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
			r.fail(ctx, object, err)
			return 0, nil
		case err != nil:
			return 0, err
		case changed:
			// Its own object's next version brings it back. For another's, the remaining rules have to be tried now.
			if action.Create == nil && action.Target == nil {
				return 0, nil
			}
		}
	}
	return 0, nil
}
