// Package historytest writes histories by hand, for tests of invariants.
package historytest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/framework/history"
)

// Now is the time of every version and rest.
var Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// Parse reads lines such as "issuer ClusterClaim a {spec: {}}": an author, a kind, a name, and a
// merge patch in YAML or the word gone. The line "rest" is a rest, and after the line "lag" no watch delivers anything.
func Parse(t *testing.T, lines ...string) *history.Cluster {
	t.Helper()
	cluster, live := &history.Cluster{}, map[string]*unstructured.Unstructured{}
	for i, line := range lines {
		revision := uint64(i + 1)
		if line == "lag" {
			continue
		}
		if line == "rest" {
			cluster.Rests = append(cluster.Rests, history.Rest{Revision: revision, At: Now})
			continue
		}
		words := strings.SplitN(line, " ", 4)
		key := words[1] + "/" + words[2]
		version := history.Version{Author: words[0], Kind: words[1], Change: history.Updated, Previous: live[key], Object: live[key], Revision: revision, At: Now}
		version.Delivered = revision - 1
		if slices.Contains(lines[:i], "lag") {
			version.Delivered = uint64(slices.Index(lines, "lag")) //nolint:gosec // It was just found.
		}
		if version.Previous == nil {
			version.Change, version.Object = history.Created, &unstructured.Unstructured{}
			version.Object.SetKind(words[1])
			version.Object.SetName(words[2])
			version.Object.SetUID(types.UID(fmt.Sprint(revision)))
		}
		if words[3] == "gone" {
			version.Change, live[key] = history.Removed, nil
		} else {
			version.Object = patched(t, version.Object, words[3])
			live[key] = version.Object
		}
		cluster.Versions = append(cluster.Versions, version)
	}
	return cluster
}

func patched(t *testing.T, object *unstructured.Unstructured, patch string) *unstructured.Unstructured {
	t.Helper()
	before, _ := object.MarshalJSON()
	text, err := yaml.YAMLToJSON([]byte(patch))
	if err == nil {
		text, err = jsonpatch.MergePatch(before, text)
	}
	after := &unstructured.Unstructured{}
	if err != nil || after.UnmarshalJSON(text) != nil {
		t.Fatalf("bad patch %s: %v", patch, err)
	}
	return after
}
