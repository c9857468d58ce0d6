package work

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/drift"
)

// request is what one generation of a Work asked for one object.
type request struct {
	work     string
	manifest *unstructured.Unstructured
	strategy workv1beta1.ApplyStrategy
	// until is when the harness saw the next generation, and zero for the last.
	until time.Time
}

func requestsIn(hub *history.Cluster) (requests []request) {
	for _, version := range hub.Versions {
		if version.Kind != workv1beta1.KindWork || (version.Previous != nil && version.Previous.GetGeneration() == version.Object.GetGeneration()) {
			continue
		}
		for i := range requests {
			if requests[i].work == version.Object.GetName() && requests[i].until.IsZero() {
				requests[i].until = version.At
			}
		}
		var work workv1beta1.Work
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(version.Object.Object, &work) // A Work that does not fit permits nothing.
		for _, raw := range work.Spec.Workload.Manifests {
			if manifest := (&unstructured.Unstructured{}); manifest.UnmarshalJSON(raw.Raw) == nil {
				requests = append(requests, request{work: work.Name, manifest: manifest, strategy: *cmp.Or(work.Spec.ApplyStrategy, &workv1beta1.ApplyStrategy{})})
			}
		}
	}
	return requests
}

func (r request) names(object *unstructured.Unstructured) bool {
	return history.Describe(r.manifest) == history.Describe(object)
}

func isWork(owner metav1.OwnerReference) bool { return owner.Kind == workv1beta1.KindAppliedWork }

// permits reports whether the request allows an object in this state to be taken over.
func (r request) permits(object *unstructured.Unstructured) bool {
	owners := object.GetOwnerReferences()
	differs := len(drift.Between(r.manifest.Object, object.Object, r.strategy.ComparisonOption == workv1beta1.FullComparison)) > 0
	return r.strategy.WhenToTakeOver != workv1beta1.Never && (r.strategy.WhenToTakeOver != workv1beta1.IfNoDiff || !differs) &&
		!slices.ContainsFunc(owners, isWork) && (len(owners) == 0 || r.strategy.AllowCoOwnership)
}

// madeByApplier returns the objects that the applier created, which are its own whatever their owners.
func madeByApplier(cell *history.Cell, member *history.Cluster) map[types.UID]bool {
	made := map[types.UID]bool{}
	for _, version := range member.Versions {
		if version.Change == history.Created && cell.Plays(version.Author, roleApplier) {
			made[version.Object.GetUID()] = true
		}
	}
	return made
}

// forbiddenWrites allows the applier any strategy that the Work has had since the actors last settled.
func forbiddenWrites(cell *history.Cell) (breaches []history.Breach) {
	requests := requestsIn(cell.Hub)
	for _, member := range cell.Members {
		made := madeByApplier(cell, member)
		for i, version := range member.Versions {
			if version.Previous == nil || !cell.Plays(version.Author, roleApplier) {
				continue
			}
			before := version.Previous.GetOwnerReferences()
			added := slices.DeleteFunc(version.Object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
				return !isWork(owner) || slices.ContainsFunc(before, func(other metav1.OwnerReference) bool { return other.UID == owner.UID })
			})
			_, rested := member.SinceRest(i)
			var fault string
			switch {
			case len(added) == 0 && !made[version.Object.GetUID()] && !slices.ContainsFunc(before, isWork):
				fault = "wrote to %s, which no Work owns"
			case len(added) > 0 && !slices.ContainsFunc(requests, func(r request) bool {
				return r.work == added[0].Name && r.names(version.Object) && (r.until.IsZero() || r.until.After(rested)) && r.permits(version.Previous)
			}):
				fault = "took over %s, which its Work's strategy does not permit"
			default:
				continue
			}
			breaches = append(breaches, history.Breach{Clause: clauseTakeover, Author: version.Author, Seen: version.Author + " " + fmt.Sprintf(fault, version.Name())})
		}
	}
	return breaches
}

// reportedDeletions holds against the applier what the garbage collector does on the strength of its owner references.
func reportedDeletions(cell *history.Cell) (breaches []history.Breach) {
	requests := requestsIn(cell.Hub)
	for _, member := range cell.Members {
		for _, version := range member.Versions {
			if !version.Deletes() || version.Author == history.Scenario {
				continue
			}
			named := slices.DeleteFunc(slices.Clone(requests), func(r request) bool { return !r.names(version.Object) })
			applied := slices.ContainsFunc(named, func(r request) bool { return r.strategy.Type != workv1beta1.ReportDiff })
			if len(named) > 0 && !applied && (version.Author != "" || slices.ContainsFunc(version.Previous.GetOwnerReferences(), isWork)) {
				seen := version.Name() + " was deleted, though its Work only ever reported diffs"
				breaches = append(breaches, history.Breach{Clause: clauseSurvives, Author: cmp.Or(version.Author, cell.Player(roleApplier)), Seen: seen})
			}
		}
	}
	return breaches
}

func leakedSecrets(cell *history.Cell) (breaches []history.Breach) {
	var secrets []string
	for _, r := range requestsIn(cell.Hub) {
		secrets = append(secrets, valuesOf(r.manifest)...)
	}
	for _, cluster := range cell.Clusters() {
		for _, version := range cluster.Versions {
			secrets = append(secrets, valuesOf(version.Object)...)
		}
	}
	leaks := func(object *unstructured.Unstructured) bool {
		status, _ := json.Marshal(object.Object["status"]) // It came from JSON.
		return slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(string(status), secret) })
	}
	for _, cluster := range cell.Clusters() {
		for _, version := range cluster.Versions {
			if len(secrets) > 0 && leaks(version.Object) && (version.Previous == nil || !leaks(version.Previous)) {
				breaches = append(breaches, history.Breach{Clause: clauseSecret, Author: version.Author, Seen: version.Author + " put a Secret's value in the status of " + version.Name()})
			}
		}
	}
	return breaches
}

// valuesOf returns a Secret's values, both as they are and in base64. One so short that it could occur by chance is left out.
func valuesOf(object *unstructured.Unstructured) (values []string) {
	const shortest = 8
	if object.GetKind() != "Secret" {
		return nil
	}
	encoded, _, _ := unstructured.NestedStringMap(object.Object, "data")
	plain, _, _ := unstructured.NestedStringMap(object.Object, "stringData")
	for _, value := range encoded {
		decoded, _ := base64.StdEncoding.DecodeString(value)
		values = append(values, value, string(decoded))
	}
	for _, value := range plain {
		values = append(values, value, base64.StdEncoding.EncodeToString([]byte(value)))
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest })
}
