// Package namespace gives the namespace deletion contract its CRDs. Its invariants are in its YAML.
package namespace

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

// Contract returns the namespace contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("namespace")
	if err != nil {
		return nil, err
	}
	contract := &framework.Contract{Contract: definition}
	for _, kind := range definition.Kinds {
		if strings.HasPrefix(kind.APIVersion, "namespace.fleetproof.dev/") {
			contract.CRDs = append(contract.CRDs, emptyCRD(kind))
		}
	}
	return contract, nil
}

// emptyCRD defines a kind whose objects have only metadata.
func emptyCRD(kind matrix.Kind) *apiextensionsv1.CustomResourceDefinition {
	resource := kind.GroupVersionResource()
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: resource.GroupResource().String()},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: resource.Group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: kind.Resource},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: resource.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}
