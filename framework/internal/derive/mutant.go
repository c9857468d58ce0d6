package derive

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// another returns a different value of the same type, or nil. It tells nothing of a text, which may be a secret.
func another(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case string:
		if _, err := time.Parse(time.RFC3339, value); err == nil {
			return "2001-01-01T00:00:00Z"
		}
		// This is a name, a label and base64 all at once.
		return "mutation"
	}
	return nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// YAML returns the key that gives a contract's mutant the bug, on one line. The value is one that the field was seen to get.
func (b Bug) YAML(value any) string {
	if b.Verb != "" {
		return fmt.Sprintf("drop: {kind: %s, verb: %s}", b.Kind, b.Verb)
	}
	field, optional := "object", "object"
	for _, key := range b.keys() {
		field, optional = field+"["+quote(key)+"]", optional+"[?"+quote(key)+"]"
	}
	var merge any
	switch {
	case b.condition != "" && b.changes:
		merge = fmt.Sprintf("$(%s.map(c, c.type != %s ? c : c.transformMap(k, v, k != 'status' ? v : v == 'True' ? 'False' : 'True')))", field, quote(b.condition))
	case b.condition != "":
		merge = fmt.Sprintf("$(%s.filter(c, c.type != %s))", field, quote(b.condition))
	case b.changes:
		merge = another(value)
	}
	for _, key := range slices.Backward(b.keys()) {
		merge = matrix.Object{strings.ReplaceAll(key, "$(", "$$("): merge}
	}
	// A Go client may write an empty list as null.
	when := optional + ".orValue(null) != null"
	if b.condition != "" && b.changes {
		// A write that leaves the condition as it is stored would otherwise change it back.
		stored := strings.Replace(optional, "object", "oldObject", 1)
		when += fmt.Sprintf(" && (oldObject == null || !%s.orValue([]).exists(old, old.type == %s && %s.exists(c, c.type == old.type && c.status == old.status)))",
			stored, quote(b.condition), field)
	}
	text, _ := json.Marshal(merge) // It holds only JSON's types.
	return fmt.Sprintf("change: {kind: %s, when: %s, merge: %s}", b.Kind, strconv.Quote(when), text)
}

// quote writes a text in CEL.
func quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace(text) + "'"
}

// Mutant returns the bug as a mutant of a clause, which only says whose process gets it.
func (b Bug) Mutant(clause string, value any) (matrix.Mutant, error) {
	mutant := matrix.Mutant{Name: strings.Trim(notInName.ReplaceAllString(strings.ToLower(b.String()), "-"), "-"), Clause: clause}
	var keys struct{ Drop, Change *matrix.Mutation }
	err := yaml.Unmarshal([]byte(b.YAML(value)), &keys)
	mutant.Drop, mutant.Change = keys.Drop, keys.Change
	return mutant, err
}

// Void says why a run under the bug shows nothing about the contract, or returns "". The value is as for YAML.
func (b Bug) Void(value any, cell *record.Cell) string {
	for _, cluster := range cell.Clusters {
		if b.Verb == "" && slices.ContainsFunc(cluster.Requests, func(request record.Request) bool {
			return request.Actor == b.Process && request.Kind == b.Kind && (request.Status == http.StatusUnprocessableEntity || request.Status == http.StatusBadRequest)
		}) {
			return "the API server refuses such an object"
		}
		if b.Verb == "" && b.condition == "" && slices.ContainsFunc(cluster.AllVersions(), func(version history.Version) bool {
			set := Bugs{}
			if version.Author == b.Process {
				set.addFields(Bug{Contract: b.Contract, Process: b.Process, Kind: version.Kind}, version)
			}
			return set[b] != nil && reflect.DeepEqual(set[b], value)
		}) {
			return "the API server sets that field by itself"
		}
	}
	return ""
}
