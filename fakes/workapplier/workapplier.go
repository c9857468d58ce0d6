// Package workapplier is the half of a member agent that applies Works to its cluster,
// reports drifts and diffs, and takes over objects. The member needs a garbage collector.
//
// It has every remedy in SPIKE.md, and it watches the objects that it applies, so it needs no timer.
// It does not judge availability: an applied object counts as available.
package workapplier

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Finalizer keeps a Work until its objects have left the member.
const Finalizer = "kubernetes-fleet.io/work-cleanup"

// Options configure an applier.
type Options struct {
	// Cluster is the member's name on the hub, and Member its own API server. Both are required.
	Cluster string
	Member  *rest.Config
}

type applier struct {
	namespace string
	loop      *loop.Loop[string]
	works     loop.Cache[*workv1beta1.Work]
	// member is for AppliedWorks, and objects for all else.
	member  client.Client
	objects dynamic.Interface
	mapper  meta.RESTMapper
	kinds   *loop.Kinds
	// done holds the state in which the last pass left each Work.
	done map[string]state

	mu sync.Mutex
	// concerns holds, for each Work, the member's objects whose changes it has to hear of.
	concerns map[string][]objectKey
}

// Start runs an applier until ctx ends.
func Start(ctx context.Context, hub *rest.Config, options Options) (fakes.Fake, error) {
	if options.Cluster == "" || options.Member == nil {
		return nil, errors.New("an applier needs its cluster's name and API server")
	}
	l, err := loop.New[string](hub)
	if err != nil {
		return nil, err
	}
	a := &applier{namespace: clusterv1beta1.MemberNamespace(options.Cluster), loop: l, concerns: map[string][]objectKey{}, done: map[string]state{}}
	if a.member, err = loop.NewClient(options.Member); err != nil {
		return nil, err
	}
	member := loop.Unthrottled(options.Member)
	transport, err := rest.HTTPClientFor(member)
	if err == nil {
		a.mapper, err = apiutil.NewDynamicRESTMapper(member, transport)
	}
	if err != nil {
		return nil, err
	}
	a.objects, a.kinds = dynamic.NewForConfigOrDie(member), loop.NewKinds(l, metadata.NewForConfigOrDie(member))
	a.works = loop.Watch(l, &workv1beta1.Work{}, &workv1beta1.WorkList{}, func(before, after *workv1beta1.Work) {
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation {
			l.Enqueue(cmp.Or(after, before).Name)
		}
	}, client.InNamespace(a.namespace))
	return l.Start(ctx, func(ctx context.Context, name string) (time.Duration, error) { return 0, a.reconcile(ctx, name) })
}

// reconcile reads the Work afresh: a strategy from a stale cache could take over what the present one forbids.
func (a *applier) reconcile(ctx context.Context, name string) error {
	if a.isCurrent(name) {
		return nil
	}
	delete(a.done, name)
	work := &workv1beta1.Work{}
	if err := a.loop.Client.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: name}, work); err != nil {
		a.concern(name, nil)
		return client.IgnoreNotFound(err)
	}
	if work.DeletionTimestamp != nil {
		return a.retire(ctx, work)
	}
	work, err := loop.Patch(ctx, a.loop.Client, work, func(work *workv1beta1.Work) { controllerutil.AddFinalizer(work, Finalizer) })
	if err != nil {
		return err
	}
	record := &workv1beta1.AppliedWork{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: workv1beta1.AppliedWorkSpec{WorkName: name, WorkNamespace: a.namespace}}
	if err = a.member.Get(ctx, client.ObjectKey{Name: name}, record); apierrors.IsNotFound(err) {
		err = a.member.Create(ctx, record)
	}
	if err != nil {
		return err
	}
	return (&pass{applier: a, work: work, record: record, strategy: strategyOf(work)}).run(ctx)
}

func strategyOf(work *workv1beta1.Work) workv1beta1.ApplyStrategy {
	return *cmp.Or(work.Spec.ApplyStrategy, &workv1beta1.ApplyStrategy{})
}

// retire lets the garbage collector remove what the AppliedWork alone owns, and then lets the Work go.
func (a *applier) retire(ctx context.Context, work *workv1beta1.Work) error {
	a.concern(work.Name, []objectKey{{appliedWorks, "", work.Name}})
	if err := a.follow(ctx, appliedWorks); err != nil {
		return err
	}
	record := &workv1beta1.AppliedWork{}
	err := a.member.Get(ctx, client.ObjectKey{Name: work.Name}, record)
	if apierrors.IsNotFound(err) {
		_, err = loop.Patch(ctx, a.loop.Client, work, func(work *workv1beta1.Work) { controllerutil.RemoveFinalizer(work, Finalizer) })
	} else if err == nil && record.DeletionTimestamp == nil {
		err = a.member.Delete(ctx, record, client.Preconditions{UID: &record.UID}, client.PropagationPolicy(metav1.DeletePropagationForeground))
	}
	return client.IgnoreNotFound(err)
}
