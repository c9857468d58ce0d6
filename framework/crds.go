package framework

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/matrix"
)

const bundledPrefix = "bundled:"

// crdsFor returns the CRDs that a subject runs on under one contract: those that it brings, and the contract's for the rest.
func (s Subject) crdsFor(contract *Contract) (CRDs, error) {
	brought, source, err := s.brings(contract)
	if source == "" || err != nil {
		return contract.CRDs, err
	}
	crds, missing := slices.Clone(brought), []string{}
	for _, kind := range contract.Kinds {
		ours, _ := findCRD(contract.CRDs, kind)
		if _, theirs := findCRD(brought, kind); ours == nil || theirs != nil || kind.Optional {
			continue
		}
		crds, missing = append(crds, ours), append(missing, fmt.Sprintf("%s (%s)", kind.Kind, kind.APIVersion))
	}
	if len(missing) == 0 || !contract.Owes(matrix.SchemaRole) {
		return crds, nil
	}
	err = fmt.Errorf("%s has no CRD for %s, which contract %s needs", source, strings.Join(missing, ", "), contract.Name)
	if s.CRDFolder == "" {
		err = s.At("crds").Errorf("crds: %w", err)
	}
	return nil, err
}

// brings returns the subject's own CRDs and where they are from, or "" if it has none for the contract.
func (s Subject) brings(contract *Contract) (crds CRDs, source string, err error) {
	if s.CRDFolder != "" {
		crds, err = ReadCRDs(s.CRDFolder)
		return crds, s.CRDFolder, err
	}
	at := s.At("crds")
	if name, isBundled := strings.CutPrefix(s.CRDs, bundledPrefix); s.CRDs == "" || (isBundled && contract.BundledCRDs == nil) {
		return nil, "", nil
	} else if isBundled {
		return contract.BundledCRDs[name], s.CRDs, at.Known("set of CRDs", name, slices.Sorted(maps.Keys(contract.BundledCRDs)))
	}
	if source, err = s.locate(s.CRDs); err == nil {
		crds, err = ReadCRDs(source)
	}
	if err != nil {
		return nil, "", at.Errorf("crds: %w", err)
	}
	return crds, source, nil
}

// ReadCRDs returns the definitions in a file, or in the files of a folder.
func ReadCRDs(path string) (CRDs, error) {
	objects, err := manifest.Read(path)
	if err != nil {
		return nil, err
	}
	crds, _, err := manifest.SplitCRDs(objects)
	return crds, err
}

// CRDsOf returns those of the definitions that a contract has a kind for.
func CRDsOf(contract *matrix.Contract, all CRDs) (crds CRDs) {
	for _, kind := range contract.Kinds {
		if crd, _ := findCRD(all, kind); crd != nil {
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
			Group: resource.Group, Scope: scope, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: kind.Resource},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: resource.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}

// findCRD returns the CRD that serves a kind and its version, or nils.
func findCRD(crds CRDs, kind matrix.Kind) (*apiextensionsv1.CustomResourceDefinition, *apiextensionsv1.CustomResourceDefinitionVersion) {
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

func digestCRDs(crds CRDs, kinds []matrix.Kind) string {
	hash := sha256.New()
	for _, kind := range kinds {
		if crd, _ := findCRD(crds, kind); crd != nil {
			_ = json.NewEncoder(hash).Encode(crd.Spec) // A hash takes every write.
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
