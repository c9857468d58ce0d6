// Package matrix holds the YAML contracts and scenarios, and loads them and subject files.
// Every fault that it reports names a file and a line.
package matrix

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// APIVersion is the version of every file that this package reads.
const APIVersion = "fleetproof/v1"

// The kinds of document.
const (
	KindContract = "Contract"
	KindScenario = "Scenario"
	KindSubject  = "Subject"
	KindTopology = "Topology"
)

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

// String returns file:line.
func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf returns an error that starts with the position.
func (p Position) Errorf(format string, arguments ...any) error {
	return yamlfile.Errorf(p.File, p.Line, format, arguments...)
}

// File is the text of a YAML file, and the name that errors call it by.
type File struct {
	Name string
	Text []byte
}

// ReadFile reads a file from disk, or as much of it as shows that it is too large.
func ReadFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	text, err := io.ReadAll(io.LimitReader(file, yamlfile.MaxBytes+1))
	return File{path, text}, errors.Join(err, file.Close())
}

// Kind returns the kind of the file's first document.
func (f File) Kind() (string, error) {
	documents, err := f.documents(KindContract, KindScenario, KindSubject, KindTopology)
	if err != nil {
		return "", err
	}
	return yamlfile.Field(documents[0].node, "kind").Value, nil
}

// header is what every document starts with.
type header struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
}

// document is parsed YAML that remembers its file.
type document struct {
	file string
	node *yaml.Node
}

// at returns the position of the value at a path of keys and list indexes.
func (d document) at(path ...string) Position {
	return Position{d.file, yamlfile.Line(d.node, path...)}
}

func (d document) decode(target any) error { return yamlfile.Decode(d.file, d.node, target) }

func (f File) documents(kinds ...string) ([]document, error) {
	nodes, err := yamlfile.Parse(f.Name, f.Text)
	if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, Position{f.Name, 1}.Errorf("the file is empty")
	}
	documents := make([]document, len(nodes))
	for i, node := range nodes {
		documents[i] = document{f.Name, node}
		if version := yamlfile.Field(node, "apiVersion"); version == nil || version.Value != APIVersion {
			return nil, documents[i].at("apiVersion").Errorf("the document needs \"apiVersion: %s\"", APIVersion)
		}
		kind := yamlfile.Field(node, "kind")
		if kind == nil {
			return nil, documents[i].at().Errorf("the document needs a kind: %s", strings.Join(kinds, " or "))
		}
		if !slices.Contains(kinds, kind.Value) {
			return nil, documents[i].at("kind").Errorf("kind must be %s here, not %q", strings.Join(kinds, " or "), kind.Value)
		}
	}
	return documents, nil
}

// only decodes a file that holds one document.
func (f File) only(kind string, target any) (document, error) {
	documents, err := f.documents(kind)
	if err != nil {
		return document{}, err
	}
	if len(documents) > 1 {
		return document{}, documents[1].at().Errorf("a %s file holds one document, and this is a second", kind)
	}
	return documents[0], documents[0].decode(target)
}

// Known returns an error unless name is among the known things of its sort.
func (p Position) Known(sort, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	return p.Errorf("%s", suggest.Unknown(sort, name, known))
}

// namePattern keeps names usable as Ginkgo labels, file names and shell words.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$`)

func (p Position) checkName(sort, name string) error {
	if namePattern.MatchString(name) {
		return nil
	}
	return p.Errorf("%s %q must be 1 to 80 letters, digits, dots, dashes or underscores, starting with a letter or digit", sort, name)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
