package yamlfile

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fleetproof/fleetproof/internal/suggest"
)

// Decode fills what target points to from a node of Parse, and reports all faults at once.
// It follows `yaml` tags, where the option "required" is added. It differs from yaml.Node.Decode
// in refusing unknown keys and scalars that could mean two things, and in yielding JSON's types.
func Decode(file string, node *yaml.Node, target any) error {
	return (&decoder{file: file}).run(node, target)
}

// DecodeManifest is Decode for a Kubernetes object, in which 0644, 1.50 and True mean what they do to kubectl.
// The tag values:"kubectl" has the same effect on one field.
func DecodeManifest(file string, node *yaml.Node, target any) error {
	return (&decoder{file: file, asKubectl: true}).run(node, target)
}

// DecodePart is Decode for a node from which values have been left out, so that no key is required.
func DecodePart(file string, node *yaml.Node, target any) error {
	return (&decoder{file: file, partial: true}).run(node, target)
}

func (d *decoder) run(node *yaml.Node, target any) error {
	d.decode(node, reflect.ValueOf(target).Elem(), "the document")
	return errors.Join(d.faults...)
}

type decoder struct {
	partial   bool
	asKubectl bool
	file      string
	faults    []error
}

func (d *decoder) fault(node *yaml.Node, format string, arguments ...any) {
	const maxFaults = 20
	if len(d.faults) < maxFaults {
		d.faults = append(d.faults, Errorf(d.file, node.Line, format, arguments...))
	}
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, name string) {
	switch kind := target.Kind(); {
	case target.Type() == reflect.TypeFor[yaml.Node]():
		target.Set(reflect.ValueOf(*node))
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		if !IsNull(node) || target.Elem().Kind() != reflect.Struct {
			d.decode(node, target.Elem(), name)
		}
	case kind == reflect.Interface:
		if value := d.free(node); value != nil {
			target.Set(reflect.ValueOf(value))
		}
	case IsNull(node) && (kind == reflect.Map || kind == reflect.Slice):
	case kind == reflect.Struct && d.is(node, yaml.MappingNode, name, "a mapping"):
		d.fields(node, target, name)
	case kind == reflect.Map && d.is(node, yaml.MappingNode, name, "a mapping"):
		target.Set(reflect.MakeMap(target.Type()))
		for key, value := range Pairs(node) {
			item := reflect.New(target.Type().Elem()).Elem()
			d.decode(value, item, key.Value)
			target.SetMapIndex(reflect.ValueOf(key.Value), item)
		}
	case kind == reflect.Slice && d.is(node, yaml.SequenceNode, name, "a list, such as [a, b]"):
		target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			d.decode(item, target.Index(i), "an item of "+name)
		}
	case kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice && d.is(node, yaml.ScalarNode, name, "a single value"):
		if want := setScalar(node, target); want != "" {
			d.fault(node, "%s must be %s, not %q", name, want, node.Value)
		}
	}
}

func (d *decoder) is(node *yaml.Node, kind yaml.Kind, name, want string) bool {
	if node.Kind != kind {
		d.fault(node, "%s must be %s", name, want)
	}
	return node.Kind == kind
}

// setScalar returns what the value should have been, if it was not.
func setScalar(node *yaml.Node, target reflect.Value) string {
	switch {
	case target.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(node.Value)
		target.SetInt(int64(duration))
		if err != nil || duration < 0 {
			return "a duration such as 30s"
		}
	case target.Kind() == reflect.Int:
		number, err := strconv.Atoi(node.Value)
		target.SetInt(int64(number))
		if err != nil || number < 0 {
			return "a whole number"
		}
	case target.Kind() == reflect.Bool:
		word := strings.ToLower(node.Value)
		target.SetBool(word == "true")
		if word != "true" && word != "false" {
			return "true or false"
		}
	case !IsNull(node):
		// The text as written, so that 1.30 and True stay what the author saw.
		target.SetString(node.Value)
	}
	return ""
}

type field struct {
	name                string
	index               []int
	required, asKubectl bool
}

// knownFields holds the fields of each type, since every step of every cell is decoded.
var knownFields sync.Map

// fieldsOf returns a struct's fields in order of name.
func fieldsOf(structure reflect.Type) (fields []field) {
	if known, found := knownFields.Load(structure); found {
		return known.([]field)
	}
	for i := range structure.NumField() {
		own := structure.Field(i)
		if name, options, _ := strings.Cut(own.Tag.Get("yaml"), ","); options == "inline" {
			for _, inner := range fieldsOf(own.Type) {
				inner.index = slices.Concat(own.Index, inner.index)
				fields = append(fields, inner)
			}
		} else if name != "" && name != "-" {
			fields = append(fields, field{name, own.Index, options == "required", own.Tag.Get("values") == "kubectl"})
		}
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	knownFields.Store(structure, fields)
	return fields
}

func (d *decoder) fields(node *yaml.Node, target reflect.Value, name string) {
	fields := fieldsOf(target.Type())
	for key, value := range Pairs(node) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == key.Value })
		if i < 0 {
			d.unknownKey(key, fields)
			continue
		}
		outer := d.asKubectl
		d.asKubectl = outer || fields[i].asKubectl
		d.decode(value, target.FieldByIndex(fields[i].index), key.Value)
		d.asKubectl = outer
	}
	for _, f := range fields {
		if !f.required || d.partial {
			continue
		}
		if value := Field(node, f.name); IsNull(value) || (value.Value == "" && len(value.Content) == 0) {
			d.fault(node, "%s needs %q", name, f.name)
		}
	}
}

func (d *decoder) unknownKey(key *yaml.Node, fields []field) {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	d.fault(key, "%s", suggest.Unknown("key", key.Value, names))
}

// free decodes a value that has no Go type to say whether 1.30 is a number or text.
func (d *decoder) free(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		object := map[string]any{}
		for key, value := range Pairs(node) {
			object[key.Value] = d.free(value)
		}
		return object
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = d.free(item)
		}
		return list
	}
	var value any
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		value = strings.EqualFold(node.Value, "true")
	case "!!int":
		value, _ = strconv.ParseInt(node.Value, 10, 64)
	case "!!float":
		value, _ = strconv.ParseFloat(node.Value, 64)
	default:
		return node.Value
	}
	if d.asKubectl {
		return d.manifestValue(node)
	}
	if plain := fmt.Sprint(value); plain != node.Value {
		d.fault(node, "%s is ambiguous: write %q if it is text, or else in its plain form, such as %s", node.Value, node.Value, plain)
	}
	return value
}

// manifestValue goes by way of JSON, as kubectl does.
func (d *decoder) manifestValue(node *yaml.Node) (value any) {
	if err := kyaml.Unmarshal([]byte(node.Value), &value); err != nil {
		d.fault(node, "%s is no value that JSON has: write %q if it is text", node.Value, node.Value)
	}
	return value
}

// Encode returns a node for a value made of JSON's types, with every part of it on the given line.
func Encode(value any, line int) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
	switch value := value.(type) {
	case nil:
		node.Tag, node.Value = "!!null", "null"
	case string:
		node.Tag, node.Value = "!!str", value
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, Encode(key, line), Encode(value[key], line))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range value {
			node.Content = append(node.Content, Encode(item, line))
		}
	default:
		node.Value = fmt.Sprint(value)
	}
	return node
}
