package placementapi_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/internal/placementapi"
)

// Ours leave out the fields that the contract does not cover, and the rules in CEL.
func TestEachFieldIsAsKubeFleetHasIt(t *testing.T) {
	crds, err := placementapi.CRDs()
	NewWithT(t).Expect(crds, err).NotTo(BeEmpty())
	for _, ours := range crds {
		t.Run(ours.Spec.Names.Kind, func(t *testing.T) {
			folder := os.Getenv("KUBEFLEET_CRDS")
			text, err := os.ReadFile(filepath.Join(folder, ours.Spec.Group+"_"+ours.Spec.Names.Plural+".yaml"))
			if folder == "" || os.IsNotExist(err) {
				t.Skip("set KUBEFLEET_CRDS to KubeFleet's whole config/crd/bases folder at e556aa9f")
			}
			g, theirs := NewWithT(t), apiextensionsv1.CustomResourceDefinition{}
			g.Expect(yaml.Unmarshal(text, &theirs), err).To(Succeed())
			g.Expect(ours.Spec.Scope).To(Equal(theirs.Spec.Scope))
			stored := theirs.Spec.Versions[slices.IndexFunc(theirs.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })]
			g.Expect(ours.Spec.Versions[0].Name).To(Equal(stored.Name))
			compare(g, "", *ours.Spec.Versions[0].Schema.OpenAPIV3Schema, *stored.Schema.OpenAPIV3Schema)
		})
	}
}

func compare(g Gomega, path string, ours, theirs apiextensionsv1.JSONSchemaProps) {
	for name, field := range ours.Properties {
		if name == "deleteStage" {
			// It is in no release yet.
			continue
		}
		g.Expect(theirs.Properties).To(HaveKey(name), path)
		compare(g, path+"."+name, field, theirs.Properties[name])
	}
	if ours.Items != nil && theirs.Items != nil {
		compare(g, path+"[]", *ours.Items.Schema, *theirs.Items.Schema)
	}
	for _, schema := range []*apiextensionsv1.JSONSchemaProps{&ours, &theirs} {
		schema.Properties, schema.Items, schema.Description, schema.XValidations = nil, nil, "", nil
		slices.Sort(schema.Required)
	}
	g.Expect(ours).To(BeComparableTo(theirs), path)
}
