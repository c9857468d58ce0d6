package workapplier

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/internal/drift"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// pass brings one Work's objects into line once.
type pass struct {
	*applier
	work     *workv1beta1.Work
	record   *workv1beta1.AppliedWork
	strategy workv1beta1.ApplyStrategy
}

// item is one manifest, and what became of it.
type item struct {
	id       workv1beta1.Identifier
	manifest *unstructured.Unstructured
	// live is nil while the object is absent.
	live *unstructured.Unstructured
	// fault is the reason for which the manifest was not applied or compared, and message says more.
	fault, message string
	drifts, diffs  []workv1beta1.Difference
}

func (p *pass) run(ctx context.Context) error {
	items, err := p.decode()
	if err != nil {
		return err
	}
	usable := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.fault != "" })
	keys := make([]objectKey, len(usable))
	for i, it := range usable {
		keys[i] = keyOf(it.id)
	}
	p.concern(p.work.Name, keys)
	// An object is listed before it is made, so that a crash cannot leave one that nothing would clean up.
	if err := p.list(ctx, usable, p.record.Status.AppliedResources, func(*item) bool { return !p.reportsOnly() }); err != nil {
		return err
	}
	// What holds other objects goes first.
	holds := func(it *item) int { return slices.Index([]string{"CustomResourceDefinition", "Namespace"}, it.id.Kind) }
	slices.SortStableFunc(usable, func(a, b *item) int { return holds(b) - holds(a) })
	for _, it := range usable {
		if err := p.process(ctx, it); err != nil {
			return err
		}
	}
	dropped := slices.DeleteFunc(slices.Clone(p.record.Status.AppliedResources), func(listed workv1beta1.AppliedResource) bool {
		return slices.ContainsFunc(keys, keyOf(listed.Identifier).is)
	})
	for ; len(dropped) > 0 && !p.reportsOnly(); dropped = dropped[1:] {
		if err := p.release(ctx, keyOf(dropped[0].Identifier)); err != nil {
			return err
		}
	}
	if err := p.list(ctx, usable, dropped, func(it *item) bool { return p.owns(it.live) }); err != nil {
		return err
	}
	if err := p.report(ctx, items); err != nil {
		return err
	}
	p.remember(usable)
	return nil
}

func (p *pass) reportsOnly() bool { return p.strategy.Type == workv1beta1.ReportDiff }

func (p *pass) decode() ([]*item, error) {
	items := make([]*item, len(p.work.Spec.Workload.Manifests))
	for i, manifest := range p.work.Spec.Workload.Manifests {
		it := &item{id: workv1beta1.Identifier{Ordinal: i}, manifest: &unstructured.Unstructured{}}
		if items[i] = it; it.manifest.UnmarshalJSON(manifest.Raw) != nil {
			it.fault, it.message = "DecodingErred", "The manifest is not an object with a kind"
			continue
		}
		kind := it.manifest.GroupVersionKind()
		it.id.Group, it.id.Version, it.id.Kind, it.id.Name = kind.Group, kind.Version, kind.Kind, it.manifest.GetName()
		mapping, err := p.mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if meta.IsNoMatchError(err) {
			it.fault, it.message = "DecodingErred", "The member does not serve this kind"
			continue
		} else if err != nil {
			return nil, err
		}
		if it.id.Resource = mapping.Resource.Resource; mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			it.id.Namespace = it.manifest.GetNamespace()
		}
		if it.id.Name == "" {
			it.fault, it.message = "FoundGenerateName", "The manifest has no name"
		} else if slices.ContainsFunc(items[:i], func(earlier *item) bool { return keyOf(earlier.id).is(keyOf(it.id)) }) {
			it.fault, it.message = "Duplicated", "An earlier manifest names the same object"
		}
	}
	return items, nil
}

// list makes the AppliedWork name the chosen items, and those of the others that are not among them.
func (p *pass) list(ctx context.Context, items []*item, others []workv1beta1.AppliedResource, chosen func(*item) bool) (err error) {
	listed := slices.Clone(others)
	for _, it := range items {
		if !chosen(it) || slices.ContainsFunc(others, func(other workv1beta1.AppliedResource) bool { return keyOf(other.Identifier).is(keyOf(it.id)) }) {
			continue
		}
		if listed = append(listed, workv1beta1.AppliedResource{Identifier: it.id}); it.live != nil {
			listed[len(listed)-1].UID = it.live.GetUID()
		}
	}
	slices.SortStableFunc(listed, func(a, b workv1beta1.AppliedResource) int { return a.Ordinal - b.Ordinal })
	p.record, err = loop.PatchStatus(ctx, p.member, p.record, func(record *workv1beta1.AppliedWork) { record.Status.AppliedResources = listed })
	return err
}

// process returns an error only for what another try may mend.
func (p *pass) process(ctx context.Context, it *item) (err error) {
	if err := p.follow(ctx, keyOf(it.id).resource); err != nil {
		return err
	}
	if it.live, err = p.api(keyOf(it.id)).Get(ctx, it.id.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		it.live = nil
	} else if err != nil {
		return err
	}
	if p.reportsOnly() {
		// It takes nothing over, whatever whenToTakeOver says, since the object would then go with the Work.
		it.diffs = p.differences(it)
		return nil
	}
	if it.live != nil && !p.owns(it.live) {
		if err := p.takeOver(ctx, it); err != nil || it.fault != "" {
			return err
		}
	}
	if it.live != nil && p.strategy.WhenToApply == workv1beta1.IfNotDrifted && it.live.GetAnnotations()[hashAnnotation] == hashOf(it.manifest) {
		if p.noteDrifts(it); it.fault != "" {
			return nil
		}
	}
	if it.live != nil && len(it.live.GetOwnerReferences()) > 1 && !p.strategy.AllowCoOwnership {
		it.fault, it.message = "ManifestApplyFailed", "The object has another owner, and co-ownership is off"
		return nil
	}
	if err := p.apply(ctx, it); err != nil || it.fault != "" {
		return err
	}
	if p.strategy.ComparisonOption == workv1beta1.FullComparison {
		// What applying leaves, such as a field that the object had before its takeover, is a drift already.
		p.noteDrifts(it)
	}
	return nil
}

func (p *pass) noteDrifts(it *item) {
	if it.drifts = p.differences(it); len(it.drifts) > 0 && p.strategy.WhenToApply == workv1beta1.IfNotDrifted {
		it.fault, it.message = "FoundDrifts", "The object has drifted, and is left as it is"
	}
}

func (p *pass) differences(it *item) []workv1beta1.Difference {
	const most = 100
	if it.live == nil {
		return []workv1beta1.Difference{{Path: "/", ValueInHub: "(the whole object)"}}
	}
	differences := drift.Between(it.manifest.Object, it.live.Object, p.strategy.ComparisonOption == workv1beta1.FullComparison)
	return differences[:min(len(differences), most)]
}

func (p *pass) release(ctx context.Context, key objectKey) error {
	live, err := p.api(key).Get(ctx, key.name, metav1.GetOptions{})
	if err != nil || !p.owns(live) {
		return client.IgnoreNotFound(err)
	}
	if others := slices.DeleteFunc(live.GetOwnerReferences(), p.isOwn); len(others) > 0 {
		_, err = p.setOwners(ctx, key, live, others)
		return err
	}
	uid, version := live.GetUID(), live.GetResourceVersion()
	return client.IgnoreNotFound(p.api(key).Delete(ctx, key.name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid, ResourceVersion: &version}}))
}
