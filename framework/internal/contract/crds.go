package contract

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/matrix"
)

// CRDsOf returns those of the definitions that a contract has a kind for.
func CRDsOf(contract *matrix.Contract, all CRDs) (crds CRDs) {
	for _, kind := range contract.Kinds {
		if crd, _ := FindCRD(all, kind); crd != nil {
			crds = append(crds, crd)
		}
	}
	return crds
}

// EmptyCRD defines a kind whose objects have only metadata.
func EmptyCRD(kind matrix.Kind) *apiextensionsv1.CustomResourceDefinition {
	resource, scope := kind.GroupVersionResource(), apiextensionsv1.ClusterScoped
	if kind.Namespaced {
		scope = apiextensionsv1.NamespaceScoped
	}
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: resource.GroupResource().String()},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: resource.Group, Scope: scope, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.GroupVersionKind().Kind, Plural: kind.Resource},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: resource.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}

// FindCRD returns the CRD that serves a kind and its version, or nils.
func FindCRD(crds CRDs, kind matrix.Kind) (*apiextensionsv1.CustomResourceDefinition, *apiextensionsv1.CustomResourceDefinitionVersion) {
	resource := kind.GroupVersionResource()
	for _, crd := range crds {
		for i, version := range crd.Spec.Versions {
			if crd.Name == resource.GroupResource().String() && version.Name == resource.Version && version.Served {
				return crd, &crd.Spec.Versions[i]
			}
		}
	}
	return nil, nil
}

// DigestCRDs returns sha256:HEX over the specs of the CRDs that serve the kinds.
func DigestCRDs(crds CRDs, kinds []matrix.Kind) string {
	hash := sha256.New()
	for _, kind := range kinds {
		if crd, _ := FindCRD(crds, kind); crd != nil {
			_ = json.NewEncoder(hash).Encode(crd.Spec) // A hash takes every write.
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// LacksCRD reports whether a kind is optional and none of the CRDs serves it.
func LacksCRD(crds CRDs, kind matrix.Kind) bool {
	_, version := FindCRD(crds, kind)
	return kind.Optional && version == nil
}

// ConvertsByWebhook is true for a CRD whose versions a Service in the cluster converts between.
func ConvertsByWebhook(crd *apiextensionsv1.CustomResourceDefinition) bool {
	conversion := crd.Spec.Conversion
	return conversion != nil && conversion.Webhook != nil && conversion.Webhook.ClientConfig != nil && conversion.Webhook.ClientConfig.Service != nil
}
