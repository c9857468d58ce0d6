package framework

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/matrix"
)

const bundledPrefix = "bundled:"

// crdsFor returns the CRDs that a subject runs on under one contract.
func (s Subject) crdsFor(contract *Contract) (CRDs, error) {
	if s.CRDFolder != "" {
		return readCRDs(s.CRDFolder, contract)
	}
	if s.CRDs == "" {
		return contract.CRDs, nil
	}
	at := s.At("crds")
	if name, isBundled := strings.CutPrefix(s.CRDs, bundledPrefix); isBundled {
		return contract.BundledCRDs[name], at.Known("set of CRDs", name, slices.Sorted(maps.Keys(contract.BundledCRDs)))
	}
	path, err := placeholders(nil).expand(s.CRDs)
	if err == nil {
		path, err = s.path(s.CRDs, path)
	}
	var crds CRDs
	if err == nil {
		crds, err = readCRDs(path, contract)
	}
	if err != nil {
		return nil, at.Errorf("crds: %w", err)
	}
	return crds, nil
}

// readCRDs reads a file, or the files of a folder, and requires each of the contract's own kinds.
func readCRDs(path string, contract *Contract) (CRDs, error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	var crds CRDs
	for _, file := range files {
		found, err := readCRDFile(file)
		if err != nil {
			return nil, err
		}
		for _, crd := range found {
			if slices.ContainsFunc(crds, func(other *apiextensionsv1.CustomResourceDefinition) bool { return other.Name == crd.Name }) {
				return nil, fmt.Errorf("%s defines %s a second time", file, crd.Name)
			}
			crds = append(crds, crd)
		}
	}
	var missing []string
	for _, kind := range contract.Kinds {
		if _, version := findCRD(crds, kind); version == nil {
			if ours, _ := findCRD(contract.CRDs, kind); ours != nil {
				missing = append(missing, fmt.Sprintf("%s (%s)", kind.Kind, kind.APIVersion))
			}
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s has no CRD for %s, which contract %s needs", path, strings.Join(missing, ", "), contract.Name)
	}
	return crds, nil
}

func readCRDFile(path string) (CRDs, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var crds CRDs
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return crds, nil
		}
		var header struct{ Kind string }
		if err == nil {
			err = yaml.Unmarshal(document, &header)
		}
		if err == nil && header.Kind == "CustomResourceDefinition" {
			crds = append(crds, &apiextensionsv1.CustomResourceDefinition{})
			err = yaml.Unmarshal(document, crds[len(crds)-1])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: document %d: %w", path, number, err)
		}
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
