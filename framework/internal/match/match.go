// Package match compares objects with the partial objects that expectations hold.
package match

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mismatch says where an object first differs from a partial one, and is empty when it matches.
//
// A field that the partial object leaves out may be anything, and null requires a field to be absent.
// Items that all have a type, as conditions do, match by type in any order; an item whose other
// fields are all null also matches when that type is absent. Other lists match item by item.
func Mismatch(want, object map[string]any) string { return compare("", want, object) }

func compare(path string, want, got any) string {
	switch want := want.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		if !isObject && (got != nil || len(want) == 0) {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if mismatch := compare(strings.TrimPrefix(path+"."+key, "."), want[key], object[key]); mismatch != "" {
				return mismatch
			}
		}
		return ""
	case []any:
		if list, isList := got.([]any); isList || got == nil {
			return compareLists(path, want, list)
		}
	default:
		if Show(want) == Show(got) && fmt.Sprint(want) == fmt.Sprint(got) {
			return ""
		}
	}
	return fmt.Sprintf("%s is %s, not %s", path, Show(got), Show(want))
}

func compareLists(path string, want, got []any) string {
	byType := len(want) > 0 && !slices.ContainsFunc(want, func(item any) bool { return typeOf(item) == "" })
	if !byType && len(want) != len(got) {
		return fmt.Sprintf("%s has %d items, not %d: %s", path, len(got), len(want), Show(got))
	}
	for i, item := range want {
		var mismatch string
		if byType {
			mismatch = compareTyped(path, item.(map[string]any), got)
		} else {
			mismatch = compare(fmt.Sprintf("%s[%d]", path, i), item, got[i])
		}
		if mismatch != "" {
			return mismatch
		}
	}
	return ""
}

func compareTyped(path string, want map[string]any, list []any) string {
	path = fmt.Sprintf("%s[%s]", path, typeOf(want))
	found := slices.DeleteFunc(slices.Clone(list), func(item any) bool { return typeOf(item) != typeOf(want) })
	switch {
	case len(found) > 1:
		return fmt.Sprintf("%s is there %d times", path, len(found))
	case len(found) == 1:
		return compare(path, want, found[0])
	case len(want) > 1 && compare(path, want, map[string]any{"type": want["type"]}) == "":
		return ""
	}
	return path + " is absent"
}

func typeOf(item any) string {
	object, _ := item.(map[string]any)
	name, _ := object["type"].(string)
	return name
}

// Show returns a JSON value for a message, cut short if it is long.
func Show(value any) string {
	const maxLength = 300
	if value == nil {
		return "absent"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON or YAML, so it can go back.
	shown := strings.TrimSpace(text.String())
	if len(shown) > maxLength {
		return strings.ToValidUTF8(shown[:maxLength], "") + "..."
	}
	return shown
}
