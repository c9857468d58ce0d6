// Package manifest reads Kubernetes manifests, puts them on a cluster, and takes them off again.
package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object is a manifest, and the file that it is from, with the line where that is known.
type Object struct {
	*unstructured.Unstructured
	Source string
}

// Read returns the objects in a file or a folder. A folder with a kustomization is built, as by kubectl apply -k.
// Any other gives its own YAML and JSON files, as by kubectl apply -f, or if they hold nothing, all that is below it.
func Read(path string) ([]Object, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return (&folders{}).read(path, false)
	case isKustomization(path):
		return kustomize(filepath.Dir(path))
	}
	return readFile(path)
}

// folders reads each folder once, however many links lead to it.
type folders struct{ seen []os.FileInfo }

func (f *folders) read(dir string, nested bool) (objects []Object, err error) {
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(f.seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil, err
	}
	f.seen = append(f.seen, info)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return isKustomization(entry.Name()) }) {
		return kustomize(dir)
	}
	files, below := sortEntries(dir, entries)
	for _, file := range files {
		found, err := readFile(file)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	// Beside the manifests that were asked for, folders hold other things: patches, samples, older versions.
	if len(objects) > 0 && !nested {
		return objects, nil
	}
	for _, folder := range below {
		found, err := f.read(folder, true)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// sortEntries returns the paths of a folder's manifest files, and of its folders that are not hidden.
func sortEntries(dir string, entries []os.DirEntry) (files, below []string) {
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if !strings.HasPrefix(name, ".") {
				below = append(below, path)
			}
		} else if isManifestFile(name) {
			files = append(files, path)
		}
	}
	return files, below
}

// isManifestFile leaves out Emacs's locks and macOS's attribute files, which keep the extension of the file that they go with.
func isManifestFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) &&
		!strings.HasPrefix(name, ".#") && !strings.HasPrefix(name, "._")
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
