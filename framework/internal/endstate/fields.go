package endstate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetproof/fleetproof/matrix"
)

// separator joins the keys of a path. A dot would not do, since the key of a label has those.
const separator = "\x00"

func dotted(path string) string { return strings.ReplaceAll(path, separator, ".") }

// fields holds each value of an object as text, by its path.
type fields map[string]string

var (
	// bookkeeping is the metadata that says who an object is and how often it was written, and not what state it is in.
	bookkeeping = []string{"name", "namespace", "uid", "resourceVersion", "generation", "managedFields", "creationTimestamp"}
	moment      = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z| ?[+-]\d\d:?\d\d)?`)
)

// flattener writes an object's fields so that they can be compared between runs.
type flattener struct {
	kind       matrix.Kind
	generation int64
	// aliases replaces the UIDs and the generated names of the run.
	aliases *strings.Replacer
	fields  fields
}

func (f flattener) add(path []string, value any) {
	if f.skips(path) {
		return
	}
	switch value := value.(type) {
	case nil:
	case matrix.Object:
		for key, item := range value {
			f.add(append(path, f.aliases.Replace(key)), item)
		}
	case []any:
		for key, item := range f.keyed(path, value) {
			f.add(append(path, key), item)
		}
	case string:
		f.fields[strings.Join(path, separator)] = strconv.Quote(moment.ReplaceAllString(f.aliases.Replace(value), "(a time)"))
	default:
		text := fmt.Sprint(value)
		// How many edits it took to get here is no part of the state.
		if generation, isNumber := value.(int64); isNumber && path[len(path)-1] == "observedGeneration" {
			text = map[bool]string{true: "current", false: "behind"}[generation == f.generation]
		}
		f.fields[strings.Join(path, separator)] = text
	}
}

func (f flattener) skips(path []string) bool {
	n := len(path)
	switch {
	case n == 0:
		return false
	case n == 2 && path[0] == "metadata" && slices.Contains(bookkeeping, path[1]):
		return true
	case n >= 3 && path[n-3] == "conditions" && (path[n-1] == "reason" || path[n-1] == "message"):
		// They tell how a condition came about, which a fault rightly changes.
		return true
	}
	return slices.Contains(f.kind.Heartbeats, path[n-1]) || slices.Contains(f.kind.Varies, strings.Join(path, "."))
}

// keyed names each item by its type or its name where those tell the items apart, and otherwise by its place.
func (f flattener) keyed(path []string, list []any) matrix.Object {
	for _, key := range []string{"type", "name"} {
		items := matrix.Object{}
		for _, item := range list {
			object, _ := item.(matrix.Object)
			if name, named := object[key].(string); named {
				items[f.aliases.Replace(name)] = item
			}
		}
		if len(items) == len(list) {
			return items
		}
	}
	// In these parts of an object, the order of a list only tells what came first.
	if path[0] == "metadata" || path[0] == "status" {
		list = slices.SortedStableFunc(slices.Values(list), func(a, b any) int { return strings.Compare(f.sortKey(a), f.sortKey(b)) })
	}
	items := matrix.Object{}
	for i, item := range list {
		items[strconv.Itoa(i)] = item
	}
	return items
}

func (f flattener) sortKey(item any) string {
	text, _ := json.Marshal(item) // It came from JSON.
	return moment.ReplaceAllString(f.aliases.Replace(string(text)), "")
}
