// Package yamlfile reads YAML strictly, and gives every fault a file and a line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits far above real use, so that a runaway file is refused quickly.
const (
	MaxBytes = 4 << 20
	maxDepth = 100
	maxNodes = 500_000
)

// Errorf returns an error that points at a line of a file.
func Errorf(file string, line int, format string, arguments ...any) error {
	return fmt.Errorf("%s:%d: %w", file, max(line, 1), fmt.Errorf(format, arguments...))
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

// Parse returns the documents of a file that are not empty, with aliases and merge keys resolved.
func Parse(file string, text []byte) ([]*yaml.Node, error) {
	if len(text) > MaxBytes {
		return nil, Errorf(file, 1, "the file is larger than %d MiB", MaxBytes>>20)
	}
	var documents []*yaml.Node
	flattener := &flattener{file: file}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, describeSyntax(file, text, err)
		}
		root, err := flattener.flatten(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if !IsNull(root) {
			documents = append(documents, root)
		}
	}
}

func describeSyntax(file string, text []byte, err error) error {
	match := syntaxError.FindStringSubmatch(err.Error())
	if match == nil {
		return Errorf(file, 1, "%w", err)
	}
	line, _ := strconv.Atoi(match[1])
	// The library counts lines from zero in its parser's errors, and from one in its scanner's.
	if line == 0 || parserError.MatchString(match[2]) {
		line++
	}
	// That line is where it gave up, which may be one before or after the fault.
	lines := strings.Split(strings.TrimRight(string(text), "\r\n"), "\n")
	line = min(line, len(lines))
	near := strings.Join(lines[min(max(line-2, 0), len(lines)):min(line+2, len(lines))], "\n")
	for _, habit := range habits {
		if habit.pattern.MatchString(near) {
			return Errorf(file, line, "not valid YAML: %s (%s)", match[2], habit.hint)
		}
	}
	return Errorf(file, line, "not valid YAML: %s", match[2])
}

var parserError = regexp.MustCompile(`^(did not find expected (<|node content|'-' indicator|key|',' or)|found (undefined tag handle|duplicate %|incompatible YAML))`)

// habits are the usual causes of syntax errors that the parser's own message does not name.
var habits = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("\u00a0"), "there is a no-break space near here; use a plain one"},
	{regexp.MustCompile(`[\[{].*\$[{(]`), `inside [...] or {...}, put "${NAME}" and "$(expression)" in quotes`},
}

type flattener struct {
	file  string
	nodes int
}

func (f *flattener) flatten(node *yaml.Node, depth int) (*yaml.Node, error) {
	f.nodes++
	if f.nodes > maxNodes {
		return nil, Errorf(f.file, node.Line, "the file has more than %d values once its aliases are expanded", maxNodes)
	}
	if depth > maxDepth {
		return nil, Errorf(f.file, node.Line, "values are nested more than %d deep", maxDepth)
	}
	if node.Kind == yaml.AliasNode {
		return f.flatten(node.Alias, depth+1)
	}
	flat := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		child, err := f.flatten(child, depth+1)
		if err != nil {
			return nil, err
		}
		flat.Content = append(flat.Content, child)
	}
	if flat.Kind == yaml.MappingNode {
		return flat, f.merge(flat)
	}
	return flat, nil
}

// merge applies << keys, and refuses a key that is written twice.
func (f *flattener) merge(mapping *yaml.Node) error {
	var own, inherited []*yaml.Node
	seen := map[string]int{}
	for key, value := range Pairs(mapping) {
		switch {
		case key.Kind != yaml.ScalarNode:
			return Errorf(f.file, key.Line, "a key must be text")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			inherited = append(inherited, value.Content...)
		case key.Tag == "!!merge":
			inherited = append(inherited, value)
		case seen[key.Value] != 0:
			return Errorf(f.file, key.Line, "key %q is already set on line %d", key.Value, seen[key.Value])
		default:
			seen[key.Value], own = key.Line, append(own, key, value)
		}
	}
	for _, source := range inherited {
		if source.Kind != yaml.MappingNode {
			return Errorf(f.file, source.Line, "<< takes a mapping")
		}
		for key, value := range Pairs(source) {
			if seen[key.Value] == 0 {
				seen[key.Value], own = key.Line, append(own, key, value)
			}
		}
	}
	mapping.Content = own
	return nil
}

// Pairs yields the keys and values of a mapping in order, and nothing for any other node.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Field returns the value of a key in a mapping, or nil.
func Field(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range Pairs(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

// Line returns the line of the deepest value along a path of keys and list indexes.
func Line(node *yaml.Node, path ...string) int {
	for _, part := range path {
		next := Field(node, part)
		if index, err := strconv.Atoi(part); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
			next = node.Content[index]
		}
		if next == nil {
			break
		}
		node = next
	}
	return node.Line
}

// IsNull reports whether a node is absent or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.IsZero() || (node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null")
}
