package evidence

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/matrix"
)

// describeChange names the values that a version changed, however deep in a list they lie.
// record.DescribeChange cannot, because known gaps match its text.
func describeChange(version history.Version, clean func(string) string) (action, detail string) {
	const maxEdits = 8
	if version.Deletes() {
		return "deleted", ""
	} else if version.Change != history.Updated {
		return string(version.Change), ""
	}
	var before matrix.Object
	if version.Previous != nil {
		before = version.Previous.Object
	}
	// Comparing without the secrets keeps out even those that are too short to scrub.
	edits := editsUnder(nil, scrub.WithoutSecrets(before), scrub.WithoutSecrets(version.Object.Object))
	if len(edits) == 0 && len(version.Edits()) > 0 {
		return string(version.Change), "a Secret's value"
	}
	if major := slices.DeleteFunc(slices.Clone(edits), isMinor); len(major) > 0 {
		edits = major
	} else {
		edits = slices.DeleteFunc(edits, isTime)
	}
	var parts []string
	for _, edit := range edits[:min(len(edits), maxEdits)] {
		parts = append(parts, strings.Join(edit.Path[min(len(edit.Path)-1, 1):], ".")+showEdit(edit, clean))
	}
	if len(edits) > maxEdits {
		parts = append(parts, fmt.Sprintf("and %d more", len(edits)-maxEdits))
	}
	return string(version.Change), strings.Join(parts, " ")
}

func isTime(edit history.Edit) bool {
	return slices.Contains([]string{"lastTransitionTime", "observationTime"}, edit.Path[len(edit.Path)-1])
}

// isMinor is true for what changes along with a condition's status.
func isMinor(edit history.Edit) bool {
	field := edit.Path[len(edit.Path)-1]
	return isTime(edit) || field == "observedGeneration" ||
		(slices.Contains(edit.Path, "conditions") && slices.Contains([]string{"type", "message", "reason"}, field))
}

// editsUnder is Version.Edits, taken on into the items of lists.
func editsUnder(path []string, before, after matrix.Object) (edits []history.Edit) {
	version := history.Version{Change: history.Updated, Previous: &unstructured.Unstructured{Object: before}, Object: &unstructured.Unstructured{Object: after}}
	for _, edit := range version.Edits() {
		edit.Path = slices.Concat(path, edit.Path)
		was, _ := edit.Before.([]any)
		if is, isList := edit.After.([]any); isList && slices.ContainsFunc(slices.Concat(was, is), isObject) {
			edits = append(edits, itemEdits(edit.Path, was, is)...)
		} else {
			edits = append(edits, edit)
		}
	}
	return edits
}

func isObject(value any) bool { _, is := value.(matrix.Object); return is }

func itemEdits(path []string, was, is []any) (edits []history.Edit) {
	// Without their common end, an item that came or went does not seem to change all after it.
	for len(was) > 0 && len(is) > 0 && reflect.DeepEqual(was[len(was)-1], is[len(is)-1]) {
		was, is = was[:len(was)-1], is[:len(is)-1]
	}
	parent := path[:len(path)-1]
	for i := range max(len(was), len(is)) {
		name := fmt.Sprintf("%s[%d]", path[len(path)-1], i)
		if i >= len(is) {
			edits = append(edits, history.Edit{Path: append(slices.Clone(parent), name), Before: was[i]})
			continue
		}
		before := matrix.Object{}
		if i < len(was) {
			before[name] = was[i]
		}
		edits = append(edits, editsUnder(parent, before, matrix.Object{name: is[i]})...)
	}
	return edits
}

func showEdit(edit history.Edit, clean func(string) string) string {
	if edit.After == nil && isObject(edit.Before) {
		return "=absent (was " + match.Show(edit.Before) + ")"
	}
	if is, isText := edit.After.(string); isText {
		was, _ := edit.Before.(string)
		return "=" + match.Show(aroundDifference(was, is, clean))
	}
	return "=" + match.Show(edit.After)
}

// aroundDifference cuts a long text to where it starts to differ. It scrubs first, as no one could tell the end of a secret.
func aroundDifference(before, after string, clean func(string) string) string {
	const longest, lead = 120, 30
	if len(after) <= longest {
		return after
	}
	was, is := []rune(clean(before)), []rune(clean(after))
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	from := max(min(same-lead, len(is)-longest), 0)
	to := min(from+longest, len(is))
	return ellipsis(from > 0) + string(is[from:to]) + ellipsis(to < len(is))
}

func ellipsis(cut bool) string {
	if cut {
		return "..."
	}
	return ""
}
