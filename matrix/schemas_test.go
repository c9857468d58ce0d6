package matrix

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/invopop/jsonschema"
	. "github.com/onsi/gomega"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the files in schemas")

// The types that files are decoded into keep some parts as nodes. These say what such parts hold.
type (
	scenarioParts struct {
		Clauses []string   `yaml:"clauses"`
		Needs   needsParts `yaml:"needs"`
		Steps   []stepText `yaml:"steps"`
	}
	needsParts struct {
		Needs Needs `yaml:",inline"`
		Field Field `yaml:"field"`
	}
	reactorParts struct {
		Create struct {
			Object Object `yaml:"object,required"`
		} `yaml:"create"`
		Patch  Patch  `yaml:"patch"`
		Delete Target `yaml:"delete"`
	}
	fixtureParts struct {
		Steps []stepText `yaml:"steps"`
	}
	explorationParts struct {
		Start []stepText `yaml:"start"`
		Step  stepText   `yaml:"step"`
	}
)

var (
	fileTypes = map[string]reflect.Type{
		KindSubject: reflect.TypeFor[subjectText](), KindContract: reflect.TypeFor[contractText](),
		KindScenario: reflect.TypeFor[scenarioText](), KindTopology: reflect.TypeFor[topologyText](),
	}
	parts = map[reflect.Type]reflect.Type{
		reflect.TypeFor[scenarioText](): reflect.TypeFor[scenarioParts](), reflect.TypeFor[fixture](): reflect.TypeFor[fixtureParts](),
		reflect.TypeFor[Reactor]():         reflect.TypeFor[reactorParts](),
		reflect.TypeFor[explorationText](): reflect.TypeFor[explorationParts](), reflect.TypeFor[moveText](): reflect.TypeFor[explorationParts](),
	}
	expression = Object{"type": "string", "pattern": `\$\(`}
)

// describer follows the reader's own tags, whose "required" and "inline" no generator reads as it does.
type describer struct {
	comments map[string]string
	// nested is true inside an onlyAfter, which takes no other.
	nested bool
}

// describe returns a type's schema. Where expressions are expanded, one can stand for any value.
func (d describer) describe(t reflect.Type, expanded bool) Object {
	var schema Object
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[yaml.Node]() || kind == reflect.Interface:
		return Object{}
	case kind == reflect.Pointer:
		return d.describe(t.Elem(), expanded)
	case t == reflect.TypeFor[Effect]():
		schema = Object{"enum": effects}
	case t == reflect.TypeFor[time.Duration]():
		schema = Object{"type": "string", "pattern": `^([0-9.]+(ns|us|ms|s|m|h))+$`}
	case kind == reflect.String:
		// The reader takes any scalar as it is written.
		return Object{"type": []string{"string", "number", "boolean"}}
	case kind == reflect.Bool:
		schema = Object{"type": "boolean"}
	case kind == reflect.Int:
		schema = Object{"type": "integer"}
	case kind == reflect.Slice:
		schema = Object{"type": "array", "items": d.describe(t.Elem(), expanded)}
	case kind == reflect.Map:
		schema = Object{"type": "object", "additionalProperties": d.describe(t.Elem(), expanded)}
	default:
		properties, required := Object{}, []string{}
		d.addFields(t, expanded, properties, &required)
		schema = Object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	}
	if expanded {
		return Object{"anyOf": []Object{schema, expression}}
	}
	return schema
}

func (d describer) addFields(t reflect.Type, expanded bool, properties Object, required *[]string) {
	for _, field := range reflect.VisibleFields(t) {
		key, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if option == "inline" {
			d.addFields(field.Type, expanded, properties, required)
		}
		if key == "" || key == "-" {
			continue
		}
		inner := d
		if inner.nested = d.nested || field.Name == "OnlyAfter"; d.nested && field.Name == "OnlyAfter" {
			continue
		}
		property := inner.describe(field.Type, expanded)
		if known := parts[t]; known != nil {
			if part, found := known.FieldByName(field.Name); found {
				property = d.describe(part.Type, true)
			}
		}
		if comment := d.comments[t.PkgPath()+"."+t.Name()+"."+field.Name]; comment != "" {
			property["description"] = strings.Join(strings.Fields(comment), " ")
		}
		if properties[key] = property; option == "required" {
			*required = append(*required, key)
		}
	}
}

func schemaPath(kind string) string { return "../schemas/" + strings.ToLower(kind) + ".json" }

func TestSchemasAreCurrent(t *testing.T) {
	g := NewWithT(t)
	var source jsonschema.Reflector
	g.Expect(source.AddGoComments(reflect.TypeFor[Subject]().PkgPath(), ".")).To(Succeed())
	for kind, fileType := range fileTypes {
		schema := describer{comments: source.CommentMap}.describe(fileType, false)
		schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "fleetproof "+kind
		schema["required"] = append([]string{"apiVersion", "kind"}, schema["required"].([]string)...)
		properties := schema["properties"].(Object)
		properties["apiVersion"], properties["kind"] = Object{"const": APIVersion}, Object{"const": kind}
		text, err := json.MarshalIndent(schema, "", " ")
		g.Expect(err).NotTo(HaveOccurred())
		if text = append(text, '\n'); *update {
			g.Expect(os.WriteFile(schemaPath(kind), text, 0o600)).To(Succeed())
		}
		saved, err := os.ReadFile(schemaPath(kind))
		g.Expect(bytes.Equal(saved, text), err).To(BeTrue(), "%s is stale: run go generate ./matrix", schemaPath(kind))
	}
}

func TestSchemasAcceptOurFilesAndRefuseAMisspeltKey(t *testing.T) {
	g := NewWithT(t)
	for kind, patterns := range map[string][]string{
		KindSubject:  {"../suites/subjects/*.yaml", "../examples/*/subject.yaml", "../examples/kubefleet/*.yaml"},
		KindContract: {"contracts/*/contract.yaml", "../examples/*/contract.yaml", "../suites/testdata/*/contract.yaml"},
		KindScenario: {"contracts/*/scenarios/*.yaml", "../examples/*/scenarios/*.yaml", "../suites/testdata/*/scenarios/*.yaml"},
		KindTopology: {"../examples/topologies/*.yaml"},
	} {
		schema, err := validator.NewCompiler().Compile(schemaPath(kind))
		g.Expect(err).NotTo(HaveOccurred())
		for _, pattern := range patterns {
			paths, err := filepath.Glob(pattern)
			g.Expect(paths, err).NotTo(BeEmpty(), pattern)
			for _, path := range paths {
				file, err := ReadFile(path)
				g.Expect(err).NotTo(HaveOccurred())
				documents, err := file.documents(kind)
				g.Expect(documents, err).NotTo(BeEmpty())
				for _, document := range documents {
					var value Object
					g.Expect(document.node.Decode(&value)).To(Succeed())
					g.Expect(schema.Validate(value)).To(Succeed(), "%s", document.at())
					value["stpes"] = 1
					g.Expect(schema.Validate(value)).NotTo(Succeed())
				}
			}
		}
	}
}
