package annotator

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetproof/fleetproof/internal/loop"
)

// source identifies an object that may carry the annotation, whatever its version or UID.
type source struct {
	schema.GroupKind
	namespace, name string
}

var (
	notInName  = regexp.MustCompile(`[^a-z0-9-]`)
	notInLabel = regexp.MustCompile(`[^A-Za-z0-9._-]`)
)

func hash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func (s source) policyName() string {
	const longestKind = 40
	part := func(text string, length int) string {
		text = strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
		return strings.TrimRight(text[:min(len(text), length)], "-")
	}
	kind, sum := part(s.Kind, longestKind), hash(strings.Join([]string{s.Group, s.Kind, s.namespace, s.name}, "/"))
	parts := []string{kind, part(s.name, validation.DNS1123SubdomainMaxLength-len(kind)-len(sum)-len("--")), sum}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-")
}

func (s source) labels() map[string]string {
	value := func(raw string) string {
		const stem = 46
		text := strings.Trim(notInLabel.ReplaceAllString(raw, "-"), "-_.")
		if len(text) > validation.LabelValueMaxLength {
			return strings.TrimRight(text[:stem], "-_.") + "-" + hash(raw)
		}
		return text
	}
	const prefix = "placement.kubefleet.dev/parent-"
	return map[string]string{prefix + "api-group": value(s.Group), prefix + "kind": value(s.Kind), prefix + "name": value(s.name)}
}

func (s source) isNamedBy(owner metav1.OwnerReference) bool {
	return owner.Name == s.name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == s.GroupKind
}

// generated reports whether a policy at the source's name bears either of its markers.
func (s source) generated(policy metav1.Object) bool {
	for key, want := range s.labels() {
		if got, present := policy.GetLabels()[key]; !present || got != want {
			return slices.ContainsFunc(policy.GetOwnerReferences(), s.isNamedBy)
		}
	}
	return true
}

// isPlaceable leaves out the kinds that describe a cluster or a placement, rather than being placed.
func isPlaceable(kind schema.GroupKind) bool {
	groups := []string{"events.k8s.io", "coordination.k8s.io", "metrics.k8s.io", "cluster.kubernetes-fleet.io", "placement.kubefleet.dev", "placement.kubernetes-fleet.io"}
	return !slices.Contains(groups, kind.Group) && (kind.Group != "" || !slices.Contains([]string{"Pod", "Node", "Event"}, kind.Kind))
}

// isEligible leaves out the system's namespaces, and objects that each cluster makes for itself.
func (a *annotator) isEligible(s source, object *loop.Metadata) bool {
	namespace := s.namespace
	switch s.String() {
	case "Namespace":
		namespace = s.name
	case "ReplicaSet.apps", "ControllerRevision.apps":
		if len(object.OwnerReferences) > 0 {
			return false
		}
	case "ConfigMap", "ServiceAccount":
		if s.name == map[string]string{"ConfigMap": "kube-root-ca.crt", "ServiceAccount": "default"}[s.Kind] {
			return false
		}
	}
	return namespace != metav1.NamespaceDefault && !strings.HasPrefix(namespace, "kube-") && !strings.HasPrefix(namespace, "fleet-") &&
		!slices.Contains(a.SkippedNamespaces, namespace)
}
