package placer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// A snapshot holds a digest of what it stands for. That of a policy also holds the picks, so that a restart keeps them.
// That of a selection holds the objects if a run may ask for them again.
const (
	annotationObjects = "fleetproof.dev/objects"
	annotationDigest  = "fleetproof.dev/digest"
	annotationPicks   = "fleetproof.dev/picks"
)

var indexLabels = map[string]string{api.KindPolicySnapshot: api.LabelPolicyIndex, api.KindResourceSnapshot: api.LabelResourceIndex}

func encode[T any](value T) string {
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}

func annotate(o object, name, value string) {
	_ = unstructured.SetNestedField(o.Object, value, "metadata", "annotations", name) // Annotations are a mapping.
}

// annotated decodes an annotation that only this package writes.
func annotated[T any](o object, name string) (value T) {
	_ = json.Unmarshal([]byte(o.GetAnnotations()[name]), &value)
	return value
}

func digest[T any](value T) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(encode(value)))) }

func indexOf(kind string, snapshot object) int {
	index, _ := strconv.Atoi(snapshot.GetLabels()[indexLabels[kind]]) // Only this package writes it.
	return index
}

// snapshots returns a placement's snapshots of one kind, the newest first.
func (p *placer) snapshots(kind string, owner key) []object {
	all := p.objects[api.Scoped(kind, owner.Namespace)].Under(owner.String())
	slices.SortFunc(all, func(a, b object) int { return cmp.Compare(indexOf(kind, b), indexOf(kind, a)) })
	return all
}

// recordedPicks returns those under the placement's policy and their snapshot, or nil if that policy has none yet.
func (p *placer) recordedPicks(placement placement) (picks []pick, snapshot object) {
	all := p.snapshots(api.KindPolicySnapshot, keyOf(placement))
	if len(all) == 0 || all[0].GetAnnotations()[annotationDigest] != policyDigest(placement) {
		return nil, nil
	}
	return annotated[[]pick](all[0], annotationPicks), all[0]
}

func policyDigest(placement placement) string {
	policy := placement.Spec.Policy
	policy.NumberOfClusters = 0
	return digest(policy)
}

func (p *placer) recordPicks(ctx context.Context, placement placement) ([]pick, error) {
	picks, _ := p.recordedPicks(placement)
	picks = schedule(placement, picks, p.members.List())
	_, err := p.record(ctx, placement, api.KindPolicySnapshot, map[string]string{annotationDigest: policyDigest(placement), annotationPicks: encode(picks)})
	return picks, err
}

func (p *placer) recordSelection(ctx context.Context, placement placement, selected []object) (index string, err error) {
	annotations := map[string]string{annotationDigest: digest(selected)}
	if p.rollouts {
		annotations[annotationObjects] = encode(selected)
	}
	return p.record(ctx, placement, api.KindResourceSnapshot, annotations)
}

// record makes the newest snapshot have these annotations, with a new snapshot if the digest has changed, and prunes the rest.
func (p *placer) record(ctx context.Context, placement placement, kind string, annotations map[string]string) (index string, err error) {
	owner := keyOf(placement)
	older := p.snapshots(kind, owner)
	if len(older) > 0 && older[0].GetAnnotations()[annotationDigest] == annotations[annotationDigest] {
		index = older[0].GetLabels()[indexLabels[kind]]
		err, older = update(ctx, p, older[0], func(o object) { o.SetAnnotations(annotations) }), older[1:]
	} else {
		if index = "0"; len(older) > 0 {
			index = strconv.Itoa(indexOf(kind, older[0]) + 1)
		}
		snapshot, labels := &unstructured.Unstructured{}, ownedBy(owner)
		labels[indexLabels[kind]], labels[api.LabelLatest] = index, "true"
		snapshot.SetGroupVersionKind(api.GroupVersion.WithKind(api.Scoped(kind, owner.Namespace)))
		snapshot.SetNamespace(owner.Namespace)
		snapshot.SetName(owner.Name + "-" + index)
		snapshot.SetLabels(labels)
		snapshot.SetAnnotations(annotations)
		err = p.create(ctx, snapshot)
	}
	for i := 0; err == nil && i < len(older); i++ {
		if i+1 >= int(placement.Spec.RevisionHistoryLimit) {
			err = p.remove(ctx, older[i])
			continue
		}
		err = update(ctx, p, older[i], func(o object) {
			_ = unstructured.SetNestedField(o.Object, "false", "metadata", "labels", api.LabelLatest)
		})
	}
	return index, err
}
