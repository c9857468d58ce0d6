package manifest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// kustomize builds a folder from local files alone. kustomize's default options allow no plugin and no Helm chart.
func kustomize(dir string) (objects []Object, err error) {
	options := krusty.MakeDefaultOptions()
	// This is kubectl's order. A file may be a link to one elsewhere, as in any other folder.
	options.Reorder, options.LoadRestrictions = krusty.ReorderOptionUnspecified, types.LoadRestrictionsNone
	// kustomize would take a relative path such as github.com/a/b for a repository.
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files := &kustomizeFiles{FileSystem: filesys.MakeFsOnDisk()}
	built, err := krusty.MakeKustomizer(options).Run(files, root)
	if err != nil || files.refused != nil {
		return nil, cmp.Or(files.refused, files.syntaxError(), fmt.Errorf("%s: kustomize: %w", dir, err))
	}
	for _, made := range built.Resources() {
		found, err := builtObjects(made, dir)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func builtObjects(made *resource.Resource, dir string) ([]Object, error) {
	source := dir
	origin, err := made.GetOrigin()
	if origin != nil {
		source = filepath.Join(dir, cmp.Or(origin.Path, origin.ConfiguredIn))
	}
	if err = cmp.Or(err, made.SetOrigin(nil)); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	text, err := made.AsYAML()
	if err == nil {
		text, err = yaml.YAMLToJSON(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return document{text, source}.objects()
}

// kustomizeFiles is the disk as kustomize sees it. The library has no option to refuse
// remote files or to say where each object is from, so both are done as it reads.
type kustomizeFiles struct {
	filesys.FileSystem
	// last is the file that was read last.
	last string
	// refused is kept because kustomize reports any kustomization that it cannot read as missing.
	refused error
}

func (f *kustomizeFiles) ReadFile(path string) ([]byte, error) {
	text, err := f.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	first := f.last == ""
	f.last = path
	if err := refuseRemote(path, text); err != nil {
		f.refused = err
		return nil, err
	}
	if first {
		return withOrigins(text), nil
	}
	return text, nil
}

// syntaxError gives the line within the file, where kustomize counts from the start of the document.
func (f *kustomizeFiles) syntaxError() error {
	if !isManifestFile(f.last) && !isKustomization(f.last) {
		return nil
	}
	_, err := readDocuments(f.last)
	return err
}

// withOrigins makes a kustomization note each object's file. One that is not valid is left for kustomize to refuse.
func withOrigins(kustomization []byte) []byte {
	var parsed types.Kustomization
	if parsed.Unmarshal(kustomization) != nil || parsed.CheckEmpty() != nil {
		return kustomization
	}
	parsed.BuildMetadata = append(parsed.BuildMetadata, types.OriginAnnotations)
	text, err := yaml.Marshal(parsed)
	if err != nil {
		return kustomization
	}
	return text
}
