// Package placer is the reference controller for the placement and rollout contracts, so that they can be tested without
// KubeFleet. It places only the kinds that the contracts list, and shares no decision with their invariants.
package placer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

const finalizer = "fleetproof.dev/placement-cleanup"

type (
	object    = *unstructured.Unstructured
	member    = *clusterv1beta1.MemberCluster
	placement = *api.ResourcePlacement
	key       = client.ObjectKey
)

type placer struct {
	// Fake is the running loop.
	fakes.Fake
	// rollouts is true if it also serves runs and evictions.
	rollouts bool

	loop    *loop.Loop[key]
	members loop.Cache[member]
	works   loop.Indexed[*workv1beta1.Work]
	// objects holds every other kind by its name. Snapshots are indexed by their placement, and the rest by namespace.
	objects map[string]loop.Indexed[object]
	// placements holds each one decoded, by its key, for the handlers of other kinds.
	placements sync.Map
	unseen     unseenWrites
}

// Start runs the controller until ctx ends. With rollouts it also serves staged update runs and evictions, and needs their CRDs.
func Start(ctx context.Context, config *rest.Config, rollouts bool) (fakes.Fake, error) {
	kinds, twins := slices.Clone(placeable), []string{api.KindPlacement, api.KindOverride, api.KindPolicySnapshot, api.KindResourceSnapshot}
	if rollouts {
		kinds, twins = append(kinds, api.Mapping(api.KindEviction), api.Mapping(api.KindBudget)), append(twins, api.KindRun, api.KindStrategy, api.KindRequest)
	}
	for _, kind := range twins {
		kinds = append(kinds, api.Mapping(kind), api.Mapping(api.Scoped(kind, "")))
	}
	l, err := loop.New[key](config, kinds...)
	if err != nil {
		return nil, err
	}
	p := &placer{rollouts: rollouts, loop: l, objects: map[string]loop.Indexed[object]{}, unseen: unseenWrites{writes: map[string]unseenWrite{}}}
	p.members = loop.Watch(l, &clusterv1beta1.MemberCluster{}, &clusterv1beta1.MemberClusterList{}, func(before, after member) {
		p.enqueueIf(func(placement placement) bool { return concerns(placement, before) || concerns(placement, after) })
	})
	p.works = loop.Watch(l, &workv1beta1.Work{}, &workv1beta1.WorkList{}, func(before, after *workv1beta1.Work) { p.saw(cmp.Or(after, before)) }).
		IndexBy(func(work *workv1beta1.Work) []string { return []string{ownerOf(work).String()} })
	for _, kind := range kinds {
		example, list := api.Empty(kind.GroupVersionKind)
		p.objects[example.GetKind()] = loop.Watch(l, example, list, p.changed).IndexBy(func(o object) []string { return []string{o.GetNamespace(), ownerOf(o).String()} })
	}
	p.Fake, err = l.Start(ctx, p.reconcile)
	return p, err
}

func mapping(kind schema.GroupVersionKind, scope meta.RESTScope) meta.RESTMapping {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return meta.RESTMapping{GroupVersionKind: kind, Resource: resource, Scope: scope}
}

func keyOf(placement placement) key { return key{Namespace: placement.Namespace, Name: placement.Name} }

// ownerOf returns the placement that a Work, a snapshot, a run or an eviction belongs to.
func ownerOf(o client.Object) key {
	if fields, is := o.(object); is {
		if name, found, _ := unstructured.NestedString(fields.Object, "spec", "placementName"); found {
			return key{Namespace: o.GetNamespace(), Name: name}
		}
	}
	return key{Namespace: o.GetLabels()[api.LabelPlacementNamespace], Name: o.GetLabels()[api.LabelPlacement]}
}

func ownedBy(owner key) map[string]string {
	labels := map[string]string{api.LabelPlacement: owner.Name}
	if owner.Namespace != "" {
		labels[api.LabelPlacementNamespace] = owner.Namespace
	}
	return labels
}

func (p *placer) changed(before, after object) {
	switch o := cmp.Or(after, before); o.GetKind() {
	case api.Scoped(api.KindPlacement, o.GetNamespace()):
		name := client.ObjectKeyFromObject(o)
		if p.placements.Store(name, api.Typed[api.ResourcePlacement](o)); after == nil {
			p.placements.Delete(name)
		}
		p.loop.Enqueue(name)
	case api.Scoped(api.KindPolicySnapshot, o.GetNamespace()), api.Scoped(api.KindResourceSnapshot, o.GetNamespace()), api.Scoped(api.KindRun, o.GetNamespace()), api.KindEviction:
		p.saw(o)
	case api.Scoped(api.KindRequest, o.GetNamespace()):
		// Somebody else may have made it, for another run than its name says.
		for _, run := range p.objects[api.Scoped(api.KindRun, o.GetNamespace())].Under(o.GetNamespace()) {
			if strings.HasPrefix(o.GetName(), run.GetName()+"-") {
				p.loop.Enqueue(ownerOf(run))
			}
		}
	case api.Scoped(api.KindStrategy, o.GetNamespace()), api.KindBudget:
	case api.Scoped(api.KindOverride, o.GetNamespace()):
		override := api.Typed[api.Override](o)
		p.enqueueIf(func(placement placement) bool { return isFor(override, placement) })
	default:
		p.enqueueIf(func(placement placement) bool { return maySelect(placement, o) })
	}
}

func (p *placer) saw(o client.Object) {
	if owner := ownerOf(o); owner.Name != "" {
		p.unseen.saw(o)
		p.loop.Enqueue(owner)
	}
}

func (p *placer) enqueueIf(concerned func(placement) bool) {
	for name, decoded := range p.placements.Range {
		if concerned(decoded.(placement)) {
			p.loop.Enqueue(name.(key))
		}
	}
}

func (p *placer) reconcile(ctx context.Context, name key) (time.Duration, error) {
	if p.unseen.any(name) {
		return 0, nil
	}
	stored := p.objects[api.Scoped(api.KindPlacement, name.Namespace)].Get(name.Namespace, name.Name)
	if !p.rollouts {
		return p.place(ctx, stored)
	}
	// An eviction comes first, since it changes the picks. Each part waits for the events of an earlier one's writes.
	if wrote, err := p.evictNext(ctx, name, stored); wrote || err != nil {
		return 0, err
	}
	recheck, err := p.place(ctx, stored)
	if err != nil || p.unseen.any(name) {
		return 0, err
	}
	wait, err := p.advanceRuns(ctx, name, stored)
	return cmp.Or(wait, recheck), err
}

// place schedules a placement, which may be nil, takes its rolling update further, and writes its status.
func (p *placer) place(ctx context.Context, stored object) (time.Duration, error) {
	if stored == nil {
		return 0, nil
	}
	placement := api.Typed[api.ResourcePlacement](stored)
	if placement.DeletionTimestamp != nil {
		return 0, client.IgnoreNotFound(p.cleanUp(ctx, stored, placement))
	}
	stored, err := loop.Patch(ctx, p.loop.Client, stored, func(o object) { controllerutil.AddFinalizer(o, finalizer) })
	if err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	selected, invalid := p.selectObjects(placement)
	if invalid != nil {
		setCondition(&placement.Status.Conditions, placement, placement.Kind+api.ConditionScheduled, false, "InvalidResourceSelectors", invalid.Error())
		return 0, p.writeStatus(ctx, stored, placement.Status)
	}
	picks, err := p.recordPicks(ctx, placement)
	if err != nil {
		return 0, err
	}
	var index string
	if placement.Spec.Strategy.Type != api.External {
		if index, err = p.recordSelection(ctx, placement, selected); err != nil {
			return 0, err
		}
	}
	rollout := p.newRollout(placement, picks, version{index, selected, p.overridesFor(placement)})
	if err := rollout.advance(ctx); err != nil || rollout.wrote {
		// The events of those writes bring the placement back.
		return 0, err
	}
	return rollout.recheck, p.writeStatus(ctx, stored, rollout.status(selected))
}

// cleanUp leaves the Works of an abandoned placement, as no placement's.
func (p *placer) cleanUp(ctx context.Context, stored object, placement placement) (err error) {
	name := keyOf(placement)
	// If somebody has taken its finalizer off, what is left is theirs to remove.
	if err := p.loop.Client.Get(ctx, name, stored.DeepCopy()); err != nil {
		return err
	}
	for _, work := range p.works.Under(name.String()) {
		if placement.Spec.Strategy.DeleteStrategy.PropagationPolicy == api.Abandon {
			_, err = loop.Patch(ctx, p.loop.Client, work, func(work *workv1beta1.Work) { work.Labels = nil })
		} else {
			err = p.remove(ctx, work)
		}
		if err != nil {
			return err
		}
	}
	for _, snapshot := range slices.Concat(p.snapshots(api.KindPolicySnapshot, name), p.snapshots(api.KindResourceSnapshot, name)) {
		if err := p.remove(ctx, snapshot); err != nil {
			return err
		}
	}
	_, err = loop.Patch(ctx, p.loop.Client, stored, func(o object) { controllerutil.RemoveFinalizer(o, finalizer) })
	return err
}
