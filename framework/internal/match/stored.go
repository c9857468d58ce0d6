package match

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/matrix"
)

// omitted is a zero value that the API server leaves out when it stores an object.
type omitted struct{ zero any }

// MarshalJSON shows the value as it was written.
func (o omitted) MarshalJSON() ([]byte, error) { return json.Marshal(o.zero) }

// AsStored returns a partial object of a built-in kind with its values as the API server stores them: 1.5 CPUs are "1500m",
// a Secret's stringData is under data, and a zero may be absent. Custom kinds are stored as they are written.
func AsStored(kind schema.GroupVersionKind, want map[string]any) map[string]any {
	typed, err := scheme.Scheme.New(kind)
	if err != nil || want == nil {
		return want
	}
	if plain, isObject := want["stringData"].(map[string]any); isObject && kind.Kind == "Secret" {
		data, _ := want["data"].(map[string]any)
		data, want = matrix.Settings(data).With(nil), maps.Clone(want)
		for key, value := range plain {
			if data[key] = nil; value != nil {
				data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
			}
		}
		want["data"] = data
		delete(want, "stringData")
	}
	var stored map[string]any
	if runtime.DefaultUnstructuredConverter.FromUnstructured(want, typed) == nil {
		stored, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	}
	if stored == nil {
		return want
	}
	return withValuesOf(stored, want).(map[string]any)
}

// withValuesOf keeps the shape of want, and any of its fields that our libraries are too old to know.
func withValuesOf(stored, want any) any {
	if want == nil || stored == nil {
		if want != nil && isZero(want) {
			return omitted{want}
		}
		return want
	}
	switch want := want.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, value := range want {
			fields[key] = withValuesOf(valueOf(stored, key), value)
		}
		return fields
	case []any:
		items, _ := stored.([]any)
		list := slices.Clone(want)
		for i := range min(len(list), len(items)) {
			list[i] = withValuesOf(items[i], list[i])
		}
		return list
	}
	return stored
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	case omitted:
		return true
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

// Dropped lists the fields of a write that the stored object lacks. The API server fills in a status and a generation of
// its own, so there another value counts too. Elsewhere, admission may rightly have changed one.
func Dropped(sent, stored map[string]any) []string { return dropped("", sent, stored) }

func dropped(path string, sent, stored any) (paths []string) {
	switch sent := sent.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(sent)) {
			paths = append(paths, dropped(strings.TrimPrefix(path+"."+key, "."), sent[key], valueOf(stored, key))...)
		}
		return paths
	case []any:
		items, _ := stored.([]any)
		for i, item := range sent {
			// Admission may have put other items first.
			lost := dropped(fmt.Sprintf("%s[%d]", path, i), item, nil)
			if !slices.ContainsFunc(items, func(other any) bool { return dropped(path, item, other) == nil }) {
				paths = append(paths, lost[:min(len(lost), 1)]...)
			}
		}
		return paths
	}
	exact := strings.HasPrefix(path, "status.") || path == "metadata.generation"
	if (isZero(sent) && (isZero(stored) || !strings.HasPrefix(path, "status."))) || (stored != nil && (!exact || equal(sent, stored))) {
		return nil
	}
	return []string{path}
}

// booleanWords are booleans to kubectl, and text to our files.
var booleanWords = map[string]bool{"y": true, "yes": true, "on": true, "n": false, "no": false, "off": false}

// WithBooleans returns an object in which each such word is a boolean, where the schema has one. It asks for the schema only if it meets a word.
func WithBooleans(object map[string]any, schema func() *Schema) map[string]any {
	if object == nil {
		return nil
	}
	return withBooleans(object, schema).(map[string]any)
}

func withBooleans(value any, schema func() *Schema) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[key] = withBooleans(item, func() *Schema { return fieldOf(schema(), key) })
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withBooleans(item, func() *Schema { return itemsOf(schema()) })
		}
		return items
	case string:
		if truth, isWord := booleanWords[strings.ToLower(value)]; isWord && ptr.Deref(schema(), Schema{}).Type == "boolean" {
			return truth
		}
	}
	return value
}
