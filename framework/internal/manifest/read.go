// Package manifest reads Kubernetes manifests, puts them on a cluster, and takes them off again.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/e2e-framework/klient/decoder"
	"sigs.k8s.io/yaml"
)

// Object is a manifest, and the file and line that it is from.
type Object struct {
	*unstructured.Unstructured
	Source string
}

var (
	separator = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?\r?$`)
	yamlLine  = regexp.MustCompile(`yaml: (?:unmarshal errors:\s+)?line (\d+): (.*)`)
)

// Read returns the objects in a file, or in the YAML and JSON files of a folder.
func Read(path string) (objects []Object, err error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) && entry.Name() != "kustomization.yaml" {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		line := 1
		for _, document := range separator.Split(string(bytes.TrimPrefix(text, []byte("\ufeff"))), -1) {
			found, err := decode([]byte(document), file, line)
			if err != nil {
				return nil, err
			}
			objects, line = append(objects, found...), line+bytes.Count([]byte(document), []byte("\n"))
		}
	}
	return objects, nil
}

// decode refuses a document without a kind, which e2e-framework's DecodeEach would skip in silence.
func decode(document []byte, file string, line int) ([]Object, error) {
	text, err := yaml.YAMLToJSONStrict(document)
	if err != nil {
		if match := yamlLine.FindStringSubmatch(err.Error()); match != nil {
			within, _ := strconv.Atoi(match[1])
			line, err = line+within-1, errors.New(match[2])
		}
		return nil, fmt.Errorf("%s:%d: not valid YAML: %w", file, line, err)
	}
	if string(text) == "null" {
		return nil, nil
	}
	object := Object{&unstructured.Unstructured{}, fmt.Sprintf("%s:%d", file, line)}
	if err := decoder.Decode(bytes.NewReader(text), object.Unstructured); err != nil || object.GetAPIVersion() == "" {
		return nil, fmt.Errorf("%s: a manifest is an object with an apiVersion and a kind", object.Source)
	}
	if !object.IsList() {
		return []Object{object}, nil
	}
	var items []Object
	err = object.EachListItem(func(item runtime.Object) error {
		items = append(items, Object{item.(*unstructured.Unstructured), object.Source})
		return nil
	})
	return items, err
}

// SplitCRDs parts the definitions from the other objects.
func SplitCRDs(objects []Object) (crds []*apiextensionsv1.CustomResourceDefinition, others []Object, err error) {
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			others = append(others, object)
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", object.Source, err)
		}
		if slices.ContainsFunc(crds, func(other *apiextensionsv1.CustomResourceDefinition) bool { return other.Name == crd.Name }) {
			return nil, nil, fmt.Errorf("%s defines %s a second time", object.Source, crd.Name)
		}
		crds = append(crds, crd)
	}
	return crds, others, nil
}
