// Package apis holds the CRDs of fleetproof's wire-compatible KubeFleet types.
// The Go types are in its subpackages.
package apis

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

//go:embed crds/*.yaml
var generated embed.FS

//go:embed unlayered.yaml
var unlayeredOverlay []byte

//go:embed hardened.yaml
var hardenedOverlay []byte

//go:embed fulfilment.yaml
var fulfilmentOverlay []byte

// AddToScheme registers every type of this module with a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(clusterv1beta1.AddToScheme(scheme), placementv1alpha1.AddToScheme(scheme), workv1beta1.AddToScheme(scheme))
}

// CRDs returns definitions that accept and refuse what KubeFleet's published ones do.
// Each call returns new objects.
func CRDs() []*apiextensionsv1.CustomResourceDefinition { return withoutClasses(published()) }

// HardenedCRDs returns CRDs with every schema remedy in SPIKE.md applied.
func HardenedCRDs() []*apiextensionsv1.CustomResourceDefinition { return withoutClasses(hardened()) }

// FulfilmentCRDs returns HardenedCRDs with the fulfilment layer, which upstream has only proposed.
func FulfilmentCRDs() []*apiextensionsv1.CustomResourceDefinition { return layered() }

var (
	published = lazily(unlayeredOverlay)
	hardened  = lazily(unlayeredOverlay, hardenedOverlay)
	layered   = lazily(hardenedOverlay, fulfilmentOverlay)
)

func withoutClasses(crds []*apiextensionsv1.CustomResourceDefinition) []*apiextensionsv1.CustomResourceDefinition {
	return slices.DeleteFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Names.Kind == placementv1alpha1.KindClusterProviderClass
	})
}

// lazily returns a function that loads once and returns copies. It panics because its input is compiled in, and a test loads all of it.
func lazily(overlays ...[]byte) func() []*apiextensionsv1.CustomResourceDefinition {
	once := sync.OnceValues(func() ([]*apiextensionsv1.CustomResourceDefinition, error) { return load(overlays) })
	return func() (copies []*apiextensionsv1.CustomResourceDefinition) {
		crds, err := once()
		if err != nil {
			panic(fmt.Sprintf("embedded CRDs: %v", err))
		}
		for _, crd := range crds {
			copies = append(copies, crd.DeepCopy())
		}
		return copies
	}
}

func load(overlays [][]byte) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	patches := map[string]jsonpatch.Patch{}
	for _, overlay := range overlays {
		var more map[string]jsonpatch.Patch
		if err := yaml.Unmarshal(overlay, &more); err != nil {
			return nil, err
		}
		for kind, patch := range more {
			patches[kind] = append(patches[kind], patch...)
		}
	}
	files, err := fs.Glob(generated, "crds/*.yaml")
	if err != nil {
		return nil, err
	}
	crds := make([]*apiextensionsv1.CustomResourceDefinition, len(files))
	for i, file := range files {
		text, err := generated.ReadFile(file)
		if err != nil {
			return nil, err
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(text, crd); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if err := patchSchema(crd.Spec.Versions[0].Schema, patches[crd.Spec.Names.Kind]); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if crd.Spec.Group != placementv1alpha1.GroupVersion.Group {
			// KubeFleet serves these groups as v1 too, and a subject may use either.
			v1 := *crd.Spec.Versions[0].DeepCopy()
			v1.Name, v1.Storage = "v1", false
			crd.Spec.Versions = append(crd.Spec.Versions, v1)
		}
		crds[i] = crd
	}
	return crds, nil
}

func patchSchema(validation *apiextensionsv1.CustomResourceValidation, patch jsonpatch.Patch) error {
	schema, err := json.Marshal(validation.OpenAPIV3Schema)
	if err != nil {
		return err
	}
	if schema, err = patch.Apply(schema); err != nil {
		return err
	}
	validation.OpenAPIV3Schema = &apiextensionsv1.JSONSchemaProps{}
	return json.Unmarshal(schema, validation.OpenAPIV3Schema)
}
