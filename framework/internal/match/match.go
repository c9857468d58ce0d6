// Package match compares objects with the partial objects that expectations hold.
package match

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
)

// Schema is that of a kind, or of a part of one. Nil or empty allows anything.
type Schema = apiextensionsv1.JSONSchemaProps

// Matcher compares objects of one kind with partial ones.
type Matcher struct {
	// Schema gives the keys of lists. It may be nil.
	Schema *Schema
	// Forbids is true when a match is what must not happen. A list that could be read in two ways then matches if either does.
	Forbids bool
}

// Mismatch says where an object first differs from a partial one, and is empty when it matches.
//
// A field that the partial object leaves out may be anything, and null requires a field to be absent.
// Items match by the keys that the schema gives their list, or else by type if all have one, as conditions do. Their order and other
// items do not matter then, and an item whose other fields are all null also matches when it is absent. Other lists match item by item.
func (m Matcher) Mismatch(want, object map[string]any) string {
	return m.compare("", want, object, m.Schema)
}

func (m Matcher) compare(path string, want, got any, schema *Schema) string {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		if !isObject(got) && (got != nil || len(want) == 0) {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if mismatch := m.compare(strings.TrimPrefix(path+"."+key, "."), want[key], object[key], fieldOf(schema, key)); mismatch != "" {
				return mismatch
			}
		}
		return ""
	case []any:
		if list, isList := got.([]any); isList || got == nil {
			return m.compareLists(path, want, list, cmp.Or(schema, &Schema{}))
		}
	case omitted:
		if got == nil {
			return ""
		}
		return m.compare(path, want.zero, got, schema)
	default:
		if equal(want, got) {
			return ""
		}
	}
	return fmt.Sprintf("%s is %s, not %s", path, Show(got), Show(want))
}

// equal takes 1 and 1.0 for the same, as JSON does.
func equal(want, got any) bool {
	a, _ := json.Marshal(want)
	b, _ := json.Marshal(got)
	return bytes.Equal(a, b)
}

func (m Matcher) compareLists(path string, want, got []any, schema *Schema) string {
	keys, items := keysFor(want, schema), itemsOf(schema)
	// Where items have keys or form a set, their order means nothing.
	unordered := len(schema.XListMapKeys) > 0 || ptr.Deref(schema.XListType, "") == "set"
	switch {
	case keys != nil:
		for _, item := range want {
			if mismatch := m.compareKeyed(path, item.(map[string]any), got, keys, items); mismatch != "" {
				return mismatch
			}
		}
		return ""
	case len(want) > 0 && ((unordered && len(want) == len(got)) || (m.Forbids && (unordered || isObject(want[0])))) && m.eachHasItsOwn(want, got, items):
		return ""
	case len(want) != len(got):
		return fmt.Sprintf("%s has %d items, not %d: %s", path, len(got), len(want), Show(got))
	}
	for i, item := range want {
		if mismatch := m.compare(fmt.Sprintf("%s[%d]", path, i), item, got[i], items); mismatch != "" {
			return mismatch
		}
	}
	return ""
}

// keysFor returns the fields that tell which item each wanted one stands for, or nil. Of several keys, some may be left out.
func keysFor(want []any, schema *Schema) []string {
	given := func(key string) bool {
		return len(want) > 0 && !slices.ContainsFunc(want, func(item any) bool { return valueOf(item, key) == nil })
	}
	keys := slices.DeleteFunc(slices.Clone(schema.XListMapKeys), func(key string) bool { return !given(key) })
	if len(keys) > 0 {
		return keys
	} else if given("type") {
		return []string{"type"}
	}
	return nil
}

func isObject(value any) bool {
	_, is := value.(map[string]any)
	return is
}

// onlyNulls reports whether a partial object asks for nothing but absences, apart from some of its fields.
func onlyNulls(want map[string]any, but []string) bool {
	for key, value := range want {
		if object, _ := value.(map[string]any); value != nil && !slices.Contains(but, key) && (len(object) == 0 || !onlyNulls(object, nil)) {
			return false
		}
	}
	return true
}

func valueOf(item any, key string) any {
	object, _ := item.(map[string]any)
	return object[key]
}

func (m Matcher) compareKeyed(list string, want map[string]any, got []any, keys []string, schema *Schema) string {
	identity, names := map[string]any{}, []string{}
	for _, key := range keys {
		identity[key], names = want[key], append(names, fmt.Sprint(want[key]))
	}
	path := fmt.Sprintf("%s[%s]", list, strings.Join(names, ","))
	found := slices.DeleteFunc(slices.Clone(got), func(item any) bool { return m.compare("", identity, item, schema) != "" })
	// Two conditions of one type contradict each other, so neither proves anything. Two metrics of one type are ordinary.
	mayRepeat := m.Forbids || !strings.HasSuffix(strings.ToLower(list), "conditions")
	switch {
	case len(found) > 1 && mayRepeat && m.eachHasItsOwn([]any{want}, found, schema):
		return ""
	case len(found) > 1:
		return fmt.Sprintf("%s is there %d times", path, len(found))
	case len(found) == 1:
		return m.compare(path, want, found[0], schema)
	case len(want) > len(keys) && onlyNulls(want, keys):
		return ""
	}
	return path + " is absent"
}

// eachHasItsOwn reports whether every wanted item matches a different one of the list. It looks for augmenting paths, as
// taking the first match may leave a later item without one.
func (m Matcher) eachHasItsOwn(want, got []any, schema *Schema) bool {
	takenBy := map[int]int{}
	var place func(i int, tried map[int]bool) bool
	place = func(i int, tried map[int]bool) bool {
		for n, item := range got {
			if tried[n] || m.compare("", want[i], item, schema) != "" {
				continue
			}
			tried[n] = true
			if other, taken := takenBy[n]; !taken || place(other, tried) {
				takenBy[n] = i
				return true
			}
		}
		return false
	}
	for i := range want {
		if !place(i, map[int]bool{}) {
			return false
		}
	}
	return true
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

// Paths lists the dotted paths of the values in a partial object, as a role's writes name them.
func Paths(partial map[string]any) (paths []string) {
	for _, edit := range (history.Version{Object: &unstructured.Unstructured{Object: partial}}).Edits() {
		paths = append(paths, strings.Join(edit.Path, "."))
	}
	return paths
}
