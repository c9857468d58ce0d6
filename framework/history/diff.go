package history

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Edit is one field that a version changed.
type Edit struct {
	// Path leads to the field. A finalizer is a field of metadata.finalizers, and an item of
	// a list of conditions, or of any list whose items have a type, is a field named by that type.
	Path []string
	// Before and After are JSON values, nil where the field is absent.
	Before, After any
}

// bookkeeping is the metadata that the API server writes.
var bookkeeping = []string{"resourceVersion", "generation", "managedFields", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"}

// Edits lists what a version changed. An empty value equals an absent one, because
// a client that round-trips an object through its own types may add or drop those.
func (v Version) Edits() []Edit {
	var before map[string]any
	if v.Previous != nil {
		before = v.Previous.Object
	}
	if v.Change != Removed {
		return diff(nil, before, v.Object.Object)
	}
	// The write that takes the last finalizers off is not shown: the object just goes.
	var edits []Edit
	for _, finalizer := range v.Object.GetFinalizers() {
		edits = append(edits, Edit{Path: []string{"metadata", "finalizers", finalizer}, Before: true})
	}
	return edits
}

func diff(path []string, before, after any) []Edit {
	inMetadata := len(path) >= 2 && path[0] == "metadata"
	if inMetadata && slices.Contains(bookkeeping, path[1]) {
		return nil
	}
	was, wasObject := asFields(path, before)
	is, isObject := asFields(path, after)
	if !wasObject || !isObject {
		// A label with an empty value is still a label.
		if reflect.DeepEqual(before, after) || (!inMetadata && reflect.DeepEqual(prune(before), prune(after))) {
			return nil
		}
		return []Edit{{slices.Clone(path), before, after}}
	}
	keys := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	slices.Sort(keys)
	var edits []Edit
	for _, key := range slices.Compact(keys) {
		edits = append(edits, diff(append(path, key), was[key], is[key])...)
	}
	return edits
}

func asFields(path []string, value any) (map[string]any, bool) {
	list, isList := value.([]any)
	if !isList {
		object, isObject := value.(map[string]any)
		return object, isObject || value == nil
	}
	fields := map[string]any{}
	for _, item := range list {
		object, _ := item.(map[string]any)
		if slices.Equal(path, []string{"metadata", "finalizers"}) {
			fields[fmt.Sprint(item)] = true
		} else if key, typed := object["type"].(string); typed && fields[key] == nil {
			fields[key] = item
		} else {
			return nil, false
		}
	}
	return fields, true
}

// prune returns a value without its empty parts, and nil if nothing is left.
func prune(value any) any {
	switch value := value.(type) {
	case map[string]any:
		pruned := map[string]any{}
		for key, item := range value {
			item = prune(item)
			if item != nil {
				pruned[key] = item
			}
		}
		if len(pruned) == 0 {
			return nil
		}
		return pruned
	case []any:
		if len(value) == 0 {
			return nil
		}
		pruned := make([]any, len(value))
		for i, item := range value {
			pruned[i] = prune(item)
		}
		return pruned
	case string, bool:
		if value == "" || value == false {
			return nil
		}
	}
	return value
}
