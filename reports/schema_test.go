package reports_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

var update = flag.Bool("update", false, "rewrite report.schema.json")

// generateSchema lives in a test so that no importer links the generator.
func generateSchema(g Gomega) []byte {
	// Later releases may add fields.
	reflector := jsonschema.Reflector{AllowAdditionalProperties: true, ExpandedStruct: true, Anonymous: true}
	g.Expect(reflector.AddGoComments(reflect.TypeFor[reports.Report]().PkgPath(), ".")).To(Succeed())
	schema := reflector.Reflect(reports.Report{})
	schema.Title = "fleetproof report"
	field := func(definition, name string) *jsonschema.Schema {
		return schema.Definitions[definition].Properties.Value(name)
	}

	schema.Properties.Value("apiVersion").Const = reports.APIVersion
	schema.Properties.Value("kind").Const = "Report"
	field("Result", "outcome").Enum = []any{reports.Passed, reports.Failed, reports.KnownGap, reports.GapClosed, reports.Error, reports.Unsupported, reports.NotRun}
	field("Role", "verdict").Enum = []any{reports.Conformant, reports.NotConformant, reports.Incomplete, reports.Untested}
	field("Clause", "verdict").Enum = []any{reports.Kept, reports.Broken, reports.BrokenAsKnown, reports.Incomplete, reports.Untested}
	field("Clause", "level").Enum = []any{"MUST", "SHOULD"}
	field("Result", "durationSeconds").Minimum = "0"
	field("Result", "watchedSeconds").Minimum = "0"
	field("Result", "omittedEvents").Minimum = "0"
	field("Result", "judged").AdditionalProperties.Minimum = "0"
	field("Result", "silences").AdditionalProperties.Minimum = "0"

	tidy := func(object *jsonschema.Schema) {
		for pair := object.Properties.Oldest(); pair != nil; pair = pair.Next() {
			pair.Value.Description = strings.Join(strings.Fields(pair.Value.Description), " ")
			// Go writes an empty list as null.
			if pair.Value.Type == "array" {
				pair.Value.Type, pair.Value.Extras = "", map[string]any{"type": []string{"array", "null"}}
			}
		}
	}
	tidy(schema)
	for _, definition := range schema.Definitions {
		tidy(definition)
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	g.Expect(err).NotTo(HaveOccurred())
	return append(text, '\n')
}

func TestSchemaIsCurrent(t *testing.T) {
	g := NewWithT(t)
	generated := generateSchema(g)
	if *update {
		g.Expect(os.WriteFile("report.schema.json", generated, 0o600)).To(Succeed())
		return
	}
	g.Expect(string(reports.Schema())).To(Equal(string(generated)), "report.schema.json is stale: run go generate ./reports")
}
