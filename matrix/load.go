package matrix

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

//go:generate go test -run TestSchemasAreCurrent . -update

//go:embed contracts
var bundled embed.FS

// Bundled returns a contract that is built into fleetproof.
func Bundled(name string) (*Contract, error) {
	folder, err := fs.Sub(bundled, path.Join("contracts", name))
	if err != nil {
		return nil, err
	}
	return ReadContractFS(folder, path.Join("matrix/contracts", name))
}

// ReadContractFS is ReadContract for a folder such as an embedded one. Messages and reports call that by a name.
func ReadContractFS(folder fs.FS, name string) (*Contract, error) {
	if nested, _ := fs.Glob(folder, "*/contract.yaml"); len(nested) > 0 {
		if _, err := fs.Stat(folder, "contract.yaml"); err != nil {
			return nil, fmt.Errorf("%w; for the contract in %s, use fs.Sub", err, path.Dir(nested[0]))
		}
	}
	return load(folder, name, func(file string) (File, error) {
		text, err := fs.ReadFile(folder, file)
		return File{path.Join(name, file), text}, err
	})
}

// BundledOutline is Bundled without the scenarios, which take far longer to read than the rest.
func BundledOutline(name string) (*Contract, error) {
	file := path.Join("contracts", name, "contract.yaml")
	text, err := bundled.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return ParseContract(File{path.Join("matrix", file), text})
}

// ReadContract reads a folder that holds contract.yaml, and its scenarios in the folder scenarios.
func ReadContract(dir string) (*Contract, error) {
	return load(os.DirFS(dir), dir, func(file string) (File, error) { return ReadFile(filepath.Join(dir, file)) })
}

func load(folder fs.FS, name string, read func(file string) (File, error)) (*Contract, error) {
	file, err := read("contract.yaml")
	if err != nil {
		return nil, err
	}
	contract, err := ParseContract(file)
	if err != nil {
		return nil, err
	}
	if err := (&scenarioFinder{folder: folder, read: read, contract: contract}).search(".", false); err != nil {
		return contract, err
	}
	if len(contract.Scenarios) == 0 {
		return contract, fmt.Errorf("%s has no scenario: put them in %s", name, filepath.Join(name, "scenarios", "*.yaml"))
	}
	return contract, contract.checkMutantCells()
}

// contractText is a contract's file.
type contractText struct {
	Header   header   `yaml:",inline"`
	Contract Contract `yaml:",inline"`
	// Borrows names a bundled contract whose fixtures and settings this one can use too.
	Borrows     string             `yaml:"borrows"`
	Fixtures    map[string]fixture `yaml:"fixtures"`
	Exploration exploration        `yaml:"exploration"`
	// Let names CEL expressions that invariants and rules of convergence can use as variables. Each can use those before it.
	Let yaml.Node `yaml:"let"`
}

// ParseContract reads a contract, which has no scenarios yet.
func ParseContract(file File) (*Contract, error) {
	var parsed contractText
	source, err := file.only(KindContract, &parsed)
	if err != nil {
		return nil, err
	}
	contract := &parsed.Contract
	contract.source, contract.fixtures, contract.exploration = source, map[string]fixture{}, parsed.Exploration
	if contract.qualifyKinds(); parsed.Borrows != "" {
		lender, err := BundledOutline(parsed.Borrows)
		if err != nil {
			return nil, source.at("borrows").Errorf("no contract %q is bundled", parsed.Borrows)
		}
		contract.fixtures, contract.Settings = lender.fixtures, lender.Settings.With(contract.Settings)
	}
	for name, own := range parsed.Fixtures {
		own.file = file.Name
		contract.fixtures[name] = own
	}
	contract.noteExpectations(source.node)
	if err := contract.define(&parsed.Let); err != nil {
		return contract, err
	}
	return contract, contract.validate()
}

// CheckTogether refuses contracts that one subject file could not tell apart: the same name, or a setting of two types.
func CheckTogether(contracts ...*Contract) error {
	var faults []error
	for i, contract := range contracts {
		for _, earlier := range contracts[:i] {
			if earlier.Name == contract.Name {
				faults = append(faults, contract.source.at("name").Errorf("there is already a contract named %s", contract.Name))
			}
			for _, name := range sortedKeys(contract.Settings) {
				if other, shared := earlier.Settings[name]; shared && reflect.TypeOf(other) != reflect.TypeOf(contract.Settings[name]) {
					faults = append(faults, contract.source.at("settings", name).Errorf("contract %s has a setting %s of another type", earlier.Name, name))
				}
			}
		}
	}
	return errors.Join(faults...)
}

// ReadsMetrics reports whether any of the contract's steps looks at a metric.
func (c *Contract) ReadsMetrics() bool { return c.readsMetrics }

// noteExpectations looks through some YAML of the contract's for a metric, and for the events about an object. For those it adds the kind Event.
func (c *Contract) noteExpectations(node *yaml.Node) {
	for _, verb := range []string{"eventually", "holds", "never", "onlyAfter"} {
		c.readsMetrics = c.readsMetrics || yamlfile.Field(yamlfile.Field(node, verb), "metric") != nil
		if yamlfile.Field(yamlfile.Field(node, verb), "about") != nil && c.Kind(EventKind).Kind == "" {
			// A repeated event is counted up for as long as its cause lasts.
			kind := Kind{APIVersion: "v1", Kind: EventKind, Resource: "events", Namespaced: true, Implicit: true, Heartbeats: []string{"count", "lastTimestamp", "lastObservedTime"}}
			for _, other := range c.Kinds {
				kind.Clusters = slices.Concat(kind.Clusters, other.Clusters, []string{other.Home()})
			}
			kind.Clusters = slices.Compact(slices.Sorted(slices.Values(kind.Clusters)))
			c.Kinds = append(c.Kinds, kind)
		}
	}
	for _, child := range node.Content {
		c.noteExpectations(child)
	}
}
