package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

var (
	separator      = regexp.MustCompile(`(?m)^---(?:[ \t]+|#.*|\r?$)`)
	yamlLine       = regexp.MustCompile(`yaml: (?:unmarshal errors:\s+)?line (\d+): (.*)`)
	secondManifest = regexp.MustCompile(`line (\d+): key "(?:apiVersion|kind)" already set`)
)

// document is one value of a file, as JSON, and the file and line where it starts.
type document struct {
	json   []byte
	source string
}

func readFile(file string) (objects []Object, err error) {
	documents, err := readDocuments(file)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		found, err := document.objects()
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// readDocuments splits a file by itself, because apimachinery's reader does not count lines.
func readDocuments(file string) (documents []document, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	line := 1
	for _, part := range separator.Split(string(text), -1) {
		parse := parseYAML
		if isJSONStream(part) {
			parse = parseJSONStream
		}
		found, err := parse([]byte(part), file, line)
		if err != nil {
			return nil, err
		}
		documents, line = append(documents, found...), line+strings.Count(part, "\n")
	}
	return documents, nil
}

// parseYAML lets the last of two equal keys win, as kubectl does, except where that would drop a whole manifest.
func parseYAML(text []byte, file string, line int) ([]document, error) {
	at := func(within string) int {
		n, _ := strconv.Atoi(within)
		return line + n - 1
	}
	converted, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		if match := secondManifest.FindStringSubmatch(err.Error()); match != nil {
			return nil, fmt.Errorf("%s:%d: not valid YAML: a second apiVersion or kind; part two manifests with ---", file, at(match[1]))
		}
		converted, err = yaml.YAMLToJSON(text)
	}
	if err != nil {
		if match := yamlLine.FindStringSubmatch(err.Error()); match != nil {
			line, err = at(match[1]), errors.New(match[2])
		}
		return nil, fmt.Errorf("%s:%d: not valid YAML: %w", file, line, err)
	}
	return []document{{converted, fmt.Sprintf("%s:%d", file, line)}}, nil
}

// isJSONStream reports whether one JSON object follows another, as jq prints them. YAML's parser would stop at the first.
func isJSONStream(text string) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	return decoder.Decode(&map[string]json.RawMessage{}) == nil && strings.HasPrefix(strings.TrimSpace(text[decoder.InputOffset():]), "{")
}

func parseJSONStream(text []byte, file string, line int) (documents []document, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		source := fmt.Sprintf("%s:%d", file, line+bytes.Count(text[:start], []byte("\n")))
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: not valid JSON: %w", source, err)
		}
		documents = append(documents, document{value, source})
	}
}

func (d document) objects() (objects []Object, err error) {
	var value any
	if err = utiljson.Unmarshal(d.json, &value); err == nil && value != nil {
		objects, err = flatten(value, d.source)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.source, err)
	}
	return objects, nil
}

// flatten returns an object, or the items of a list.
func flatten(value any, source string) (objects []Object, err error) {
	fields, _ := value.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if object.GetAPIVersion() == "" || object.GetKind() == "" {
		return nil, errors.New("a manifest is an object with an apiVersion and a kind")
	}
	if object.GetKind() != "List" && !object.IsList() {
		return []Object{{object, source}}, nil
	}
	items, isList := fields["items"].([]any)
	if !isList && fields["items"] != nil {
		return nil, errors.New("a List's items must be a list")
	}
	for i, item := range items {
		// The API server leaves the type out of the items of a list such as a RoleList.
		if item, isObject := item.(map[string]any); isObject && item["apiVersion"] == nil && item["kind"] == nil {
			item["apiVersion"], item["kind"] = object.GetAPIVersion(), strings.TrimSuffix(object.GetKind(), "List")
		}
		found, err := flatten(item, source)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}
