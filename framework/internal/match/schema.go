package match

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/internal/suggest"
)

var metadata = apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{
	"name": {}, "generateName": {}, "namespace": {}, "uid": {}, "resourceVersion": {}, "generation": {}, "creationTimestamp": {},
	"deletionTimestamp": {}, "labels": {}, "annotations": {}, "finalizers": {}, "ownerReferences": {},
}}

// Possible reports a part of a partial object, or a field in a condition, that no object of a schema could have.
// Such a part never matches, so a check that nothing matches would always pass.
func Possible(want map[string]any, where string, schema *apiextensionsv1.JSONSchemaProps) error {
	root := *schema
	root.Properties = maps.Clone(schema.Properties)
	if root.Properties != nil {
		root.Properties["metadata"] = metadata
	}
	if err := possible("match", want, &root); err != nil {
		return err
	}
	// An optional field that is misspelt is simply absent, so a condition on it never holds either.
	for _, chain := range fieldChain.FindAllStringSubmatch(where, -1) {
		names := strings.Split(strings.ReplaceAll(chain[1], "?", ""), ".")[1:]
		if chain[2] == "(" {
			names = names[:len(names)-1]
		}
		var partial any
		for _, name := range slices.Backward(names) {
			partial = map[string]any{name: partial}
		}
		if err := possible("where: object", partial, &root); err != nil {
			return err
		}
	}
	return nil
}

// fieldChain matches object.a.?b in CEL, and the parenthesis that makes the last name a method.
var fieldChain = regexp.MustCompile(`(?:^|[^.\w'"])object((?:\.\??\w+)+)(\(?)`)

func possible(path string, want any, schema *apiextensionsv1.JSONSchemaProps) error {
	var kind string
	switch want := want.(type) {
	case map[string]any:
		kind = "object"
		for _, key := range slices.Sorted(maps.Keys(want)) {
			field, known := schema.Properties[key]
			if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
				field = *schema.AdditionalProperties.Schema
			} else if !known && len(schema.Properties) > 0 && schema.XPreserveUnknownFields == nil {
				return fmt.Errorf("%s: %s", path, suggest.Unknown("field", key, slices.Sorted(maps.Keys(schema.Properties))))
			}
			if err := possible(path+"."+key, want[key], &field); err != nil {
				return err
			}
		}
	case []any:
		kind = "array"
		for i := 0; i < len(want) && schema.Items != nil && schema.Items.Schema != nil; i++ {
			if err := possible(fmt.Sprintf("%s[%d]", path, i), want[i], schema.Items.Schema); err != nil {
				return err
			}
		}
	case bool:
		kind = "boolean"
	case int64:
		kind = "integer"
	case string:
		kind = "string"
		allowed := slices.ContainsFunc(schema.Enum, func(value apiextensionsv1.JSON) bool { return string(value.Raw) == Show(want) })
		if strings.Contains(want, "$(") {
			return nil
		} else if len(schema.Enum) > 0 && !allowed {
			return fmt.Errorf("%s: the schema does not allow %q", path, want)
		}
	}
	if kind != "" && schema.Type != "" && schema.Type != "number" && schema.Type != kind {
		return fmt.Errorf("%s: the schema has a value of type %s here, not %s", path, schema.Type, Show(want))
	}
	return nil
}
