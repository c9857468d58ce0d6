package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
)

var (
	// remote matches what kustomize would download or clone. A generator's file may have a key before it.
	remote = regexp.MustCompile(`(?i)^([\w.-]+=)?(git::|(https?|ssh|file)://|[a-z][a-z0-9-]*@.*[:/]|github\.com[:/])`)
	// fileKeys name files, in a kustomization or in the configuration of one of kustomize's own transformers.
	fileKeys = []string{
		"resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
		"patchesStrategicMerge", "path", "paths", "files", "env", "envs", "targetFilePath",
	}
)

// refuseRemote returns an error if a file would make kustomize fetch something.
func refuseRemote(file string, text []byte) error {
	if found := findRemote(text, isKustomization(file)); found != nil {
		return fmt.Errorf("%s:%d: %s is remote, and only local files are read; copy it, or give the output of kubectl kustomize", file, found.Line, found.Value)
	}
	return nil
}

// findRemote leaves text that is not YAML to kustomize.
func findRemote(text []byte, kustomization bool) *yaml.Node {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		if decoder.Decode(&root) != nil {
			return nil
		}
		var header struct {
			APIVersion string `yaml:"apiVersion"`
		}
		if kustomization || (root.Decode(&header) == nil && header.APIVersion == konfig.BuiltinPluginApiVersion) {
			if found := remoteBelow(&root, ""); found != nil {
				return found
			}
		}
	}
}

func remoteBelow(node *yaml.Node, key string) *yaml.Node {
	if node.Kind == yaml.ScalarNode && slices.Contains(fileKeys, key) {
		if remote.MatchString(node.Value) {
			return node
		}
		// A transformer's configuration may be written in place of its file's name.
		if found := findRemote([]byte(node.Value), false); found != nil {
			return &yaml.Node{Line: node.Line, Value: found.Value}
		}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			key = child.Value
		} else if isFreeForm(key) {
			continue
		} else if found := remoteBelow(child, key); found != nil {
			return found
		}
	}
	return nil
}

// isFreeForm reports whether the keys below this one are the user's own.
func isFreeForm(key string) bool { return strings.HasSuffix(strings.ToLower(key), "annotations") }
