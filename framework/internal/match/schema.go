package match

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/internal/suggest"
)

var anyText = &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &Schema{Type: "string"}}

// metadata is what a CRD's schema leaves to the API server.
var metadata = Schema{Type: "object", Properties: map[string]Schema{
	"name": {}, "generateName": {}, "namespace": {}, "uid": {}, "resourceVersion": {}, "generation": {}, "creationTimestamp": {},
	"deletionTimestamp": {}, "deletionGracePeriodSeconds": {},
	"labels": {Type: "object", AdditionalProperties: anyText}, "annotations": {Type: "object", AdditionalProperties: anyText},
	"finalizers": {Type: "array", XListType: ptr.To("set")},
	"ownerReferences": {Type: "array", XListMapKeys: []string{"uid"}, Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &Schema{
		Properties: map[string]Schema{"apiVersion": {}, "kind": {}, "name": {}, "uid": {}, "controller": {Type: "boolean"}, "blockOwnerDeletion": {Type: "boolean"}},
	}}},
}}

// OfObject returns the schema of a whole object as a history has it, given that of its CRD or its built-in type.
func OfObject(schema *Schema) *Schema {
	root := *schema
	root.Properties = map[string]Schema{}
	maps.Copy(root.Properties, schema.Properties)
	root.Properties["apiVersion"], root.Properties["kind"], root.Properties["metadata"] = Schema{}, Schema{}, metadata
	return &root
}

func fieldOf(schema *Schema, key string) *Schema {
	if schema == nil {
		return nil
	} else if field, known := schema.Properties[key]; known {
		return &field
	} else if schema.AdditionalProperties != nil {
		return schema.AdditionalProperties.Schema
	}
	return nil
}

func itemsOf(schema *Schema) *Schema {
	if schema == nil || schema.Items == nil {
		return nil
	}
	return schema.Items.Schema
}

// checkField returns the schema of a field, which is nil if anything may be there.
func checkField(path string, schema *Schema, key string) (*Schema, error) {
	field := fieldOf(schema, key)
	switch {
	case field != nil || schema == nil || strings.Contains(key, "$(") || ptr.Deref(schema.XPreserveUnknownFields, false):
	case schema.Type != "" && schema.Type != "object":
		return nil, fmt.Errorf("%s: the schema has a value of type %s here, which has no field %q", path, schema.Type, key)
	case len(schema.Properties) > 0 && (!schema.XEmbeddedResource || !slices.Contains([]string{"apiVersion", "kind", "metadata"}, key)):
		return nil, fmt.Errorf("%s: %s", path, suggest.Unknown("field", key, slices.Sorted(maps.Keys(schema.Properties))))
	}
	return field, nil
}

// Possible reports a part of a partial object that no object of a schema could have.
// Such a part never matches, so a check that nothing matches would always pass.
func Possible(path string, want any, schema *Schema) error {
	if schema == nil {
		return nil
	}
	var kind string
	switch want := want.(type) {
	case map[string]any:
		kind = "object"
		for _, key := range slices.Sorted(maps.Keys(want)) {
			field, err := checkField(path, schema, key)
			if err = cmp.Or(err, Possible(path+"."+key, want[key], field)); err != nil {
				return err
			}
		}
	case []any:
		kind = "array"
		for i, item := range want {
			if err := Possible(fmt.Sprintf("%s[%d]", path, i), item, itemsOf(schema)); err != nil {
				return err
			}
		}
	case bool:
		kind = "boolean"
	case int64, float64:
		kind = map[bool]string{true: "number", false: "integer"}[schema.Type == "number"]
	case string:
		kind = "string"
		allowed := slices.ContainsFunc(schema.Enum, func(value apiextensionsv1.JSON) bool { return string(value.Raw) == Show(want) })
		if strings.Contains(want, "$(") {
			return nil
		} else if len(schema.Enum) > 0 && !allowed {
			return fmt.Errorf("%s: the schema does not allow %q", path, want)
		}
	}
	if kind != "" && schema.Type != "" && schema.Type != kind {
		return fmt.Errorf("%s: the schema has a value of type %s here, not %s", path, schema.Type, Show(want))
	}
	return nil
}

// Readable reports a field that a CEL expression reads, or a value that it compares one with, which no object of a schema could have.
// The object is the value of the first skip parts of the path.
func Readable(use celpath.Use, skip int, schema *Schema) (err error) {
	for i := skip; i < len(use.Path) && err == nil && schema != nil; i++ {
		switch key := use.Path[i]; {
		case schema.Type == "array" && key == celpath.Any:
			schema = itemsOf(schema)
		case schema.Type == "array" && i == len(use.Path)-1 && ptr.Deref(itemsOf(schema), Schema{}).Type != "object":
			// It asks whether a text is in the list.
			return nil
		case key == celpath.Any && i == len(use.Path)-1:
			// A loop over a map may mean its keys.
			return nil
		case key == celpath.Any:
			schema = fieldOf(schema, key)
		default:
			schema, err = checkField(strings.Join(use.Path[:i], "."), schema, key)
		}
	}
	if err != nil || use.Equals == nil {
		return err
	}
	return Possible(strings.Join(use.Path, "."), *use.Equals, schema)
}

// Writable reports a part of a role's dotted path that no object of a schema could have. It stops at a list
// or a map, where the rest is a type or a key.
func Writable(path string, schema *Schema) (err error) {
	parts := strings.Split(strings.TrimSuffix(path, ".+"), ".")
	for i := 0; i < len(parts) && err == nil && schema != nil && len(schema.Properties) > 0; i++ {
		schema, err = checkField(path, schema, parts[i])
	}
	return err
}

// ObservesGeneration reports whether an object of a schema can say which generation its status is about.
func ObservesGeneration(schema *Schema) bool {
	direct := map[string]any{"observedGeneration": nil}
	return Possible("", map[string]any{"status": direct}, schema) == nil || Possible("", map[string]any{"status": map[string]any{"conditions": []any{direct}}}, schema) == nil
}
