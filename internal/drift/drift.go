// Package drift compares a manifest with the object on a member. The fake applier acts on it and
// the invariants judge by it, so it is tested against literal tables.
package drift

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

// Redacted stands for any value of a Secret.
const Redacted = "(redacted for security reasons)"

// Between lists where an object differs from its manifest: in the manifest's fields, or with full in all.
// Status and the metadata that the system writes are left out.
func Between(manifest, live map[string]any, full bool) []workv1beta1.Difference {
	differences := compare("", forComparing(manifest, manifest), forComparing(live, manifest), full)
	for i := range differences {
		d := &differences[i]
		if manifest["kind"] == "Secret" && (strings.HasPrefix(d.Path, "/data") || strings.HasPrefix(d.Path, "/stringData")) {
			d.ValueInHub, d.ValueInMember = redact(d.ValueInHub), redact(d.ValueInMember)
		}
	}
	return differences
}

func redact(value string) string {
	if value == "" {
		return ""
	}
	return Redacted
}

// forComparing keeps a label or annotation in a system's domain only if the manifest sets it.
func forComparing(object, manifest map[string]any) map[string]any {
	kept, metadata := maps.Clone(object), map[string]any{}
	for _, field := range []string{"labels", "annotations"} {
		entries, wanted := maps.Clone(metadataField(object, field)), metadataField(manifest, field)
		maps.DeleteFunc(entries, func(key string, _ any) bool {
			domain, _, _ := strings.Cut("."+key, "/")
			return wanted[key] == nil && slices.ContainsFunc([]string{".kubernetes.io", ".k8s.io", ".kubernetes-fleet.io"},
				func(system string) bool { return strings.HasSuffix(domain, system) })
		})
		metadata[field] = entries
	}
	kept["metadata"] = metadata
	delete(kept, "status")
	return kept
}

func metadataField(object map[string]any, field string) map[string]any {
	metadata, _ := object["metadata"].(map[string]any)
	entries, _ := metadata[field].(map[string]any)
	return entries
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func compare(path string, hub, member any, full bool) (differences []workv1beta1.Difference) {
	hubFields, isObject := hub.(map[string]any)
	memberFields, bothObjects := member.(map[string]any)
	hubItems, isList := hub.([]any)
	memberItems, _ := member.([]any)
	switch {
	case hub == nil && !full:
	case (isObject || hub == nil) && (bothObjects || member == nil):
		keys := slices.Concat(slices.Collect(maps.Keys(hubFields)), slices.Collect(maps.Keys(memberFields)))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			differences = append(differences, compare(path+"/"+pointerEscapes.Replace(key), hubFields[key], memberFields[key], full)...)
		}
	case isList && len(hubItems) == len(memberItems):
		for i := range hubItems {
			differences = append(differences, compare(path+"/"+strconv.Itoa(i), hubItems[i], memberItems[i], full)...)
		}
	case show(hub) != show(member) || (hub == nil) != (member == nil):
		differences = append(differences, workv1beta1.Difference{Path: path, ValueInHub: show(hub), ValueInMember: show(member)})
	}
	return differences
}

func show(value any) string {
	switch value.(type) {
	case nil:
		return ""
	case map[string]any, []any:
		text, _ := json.Marshal(value) // It came from JSON.
		return string(text)
	}
	return fmt.Sprint(value)
}
