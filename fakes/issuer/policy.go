package issuer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// policyKey identifies a policy of either kind: only a PlacementPolicy has a namespace.
type policyKey struct{ Namespace, Name string }

func keyOf(policy client.Object) policyKey { return policyKey{policy.GetNamespace(), policy.GetName()} }

// ownerOf returns false when the claim's reference cannot name a policy.
func ownerOf(claim *placementv1alpha1.ClusterClaim) (policyKey, bool) {
	reference := claim.Spec.PlacementPolicyRef
	key := policyKey{reference.Namespace, reference.Name}
	want := key.reference()
	return key, reference.Kind == want.Kind && cmp.Or(reference.APIGroup, want.APIGroup) == want.APIGroup
}

// claimsOf puts first the claim with the best right to a selector: one that is not
// being deleted, then the older, then one that was issued here.
func claimsOf(key policyKey, all []*placementv1alpha1.ClusterClaim) []*placementv1alpha1.ClusterClaim {
	var own []*placementv1alpha1.ClusterClaim
	for _, claim := range all {
		if owner, isPolicy := ownerOf(claim); isPolicy && owner == key {
			own = append(own, claim)
		}
	}
	slices.SortFunc(own, func(a, b *placementv1alpha1.ClusterClaim) int {
		return cmp.Or(trueFirst(a.DeletionTimestamp == nil, b.DeletionTimestamp == nil),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time), trueFirst(issuedHere(a), issuedHere(b)), cmp.Compare(a.Name, b.Name))
	})
	return own
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func issuedHere(claim *placementv1alpha1.ClusterClaim) bool {
	return metav1.HasAnnotation(claim.ObjectMeta, countedAnnotation)
}

func (i *issuer) cachedPolicy(key policyKey) client.Object {
	if policy := i.policies.Get(key.Namespace, key.Name); policy != nil {
		return policy
	}
	if policy := i.clusterPolicies.Get(key.Namespace, key.Name); policy != nil {
		return policy
	}
	return nil
}

func partsOf(policy client.Object) (*placementv1alpha1.PolicySpec, *placementv1alpha1.PolicyStatus) {
	if namespaced, is := policy.(*placementv1alpha1.PlacementPolicy); is {
		return &namespaced.Spec, &namespaced.Status
	}
	clusterScoped := policy.(*placementv1alpha1.ClusterPlacementPolicy)
	return &clusterScoped.Spec, &clusterScoped.Status
}

func (k policyKey) emptyPolicy() client.Object {
	if k.Namespace == "" {
		return &placementv1alpha1.ClusterPlacementPolicy{}
	}
	return &placementv1alpha1.PlacementPolicy{}
}

func (k policyKey) reference() placementv1alpha1.ObjectReference {
	kind := placementv1alpha1.KindPlacementPolicy
	if k.Namespace == "" {
		kind = placementv1alpha1.KindClusterPlacementPolicy
	}
	return placementv1alpha1.ObjectReference{
		APIGroup: placementv1alpha1.GroupVersion.Group, APIVersion: placementv1alpha1.GroupVersion.Version,
		Kind: kind, Namespace: k.Namespace, Name: k.Name,
	}
}

// claimStem leaves room in a claim's name for a number and a hash.
const claimStem = 200

func (k policyKey) claimName(n int) string {
	return k.plainClaimName(n) + "-" + hash(k.Namespace+"/"+k.Name)
}

func (k policyKey) plainClaimName(n int) string {
	return fmt.Sprintf("%s-%d", cut(k.Name, claimStem), n)
}

func (k policyKey) label(claim *placementv1alpha1.ClusterClaim) {
	name := k.Name
	if len(name) > validation.LabelValueMaxLength {
		suffix := "-" + hash(name)
		name = cut(name, validation.LabelValueMaxLength-len(suffix)) + suffix
	}
	nameKey, namespaceKey := placementv1alpha1.LabelPolicyName, placementv1alpha1.LabelPolicyNamespace
	if claim.Spec.ClusterProviderClassName != "" {
		nameKey, namespaceKey = placementv1alpha1.LabelPlacementPolicyName, placementv1alpha1.LabelPlacementPolicyNamespace
	}
	metav1.SetMetaDataLabel(&claim.ObjectMeta, nameKey, name)
	metav1.SetMetaDataLabel(&claim.ObjectMeta, namespaceKey, k.Namespace)
}

func cut(name string, length int) string {
	return strings.TrimRight(name[:min(len(name), length)], "-_.")
}

func hash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
