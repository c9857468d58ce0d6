package matrix

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// combination is one value of each axis.
type combination struct {
	values []string
	scope  template.Scope
}

var (
	identifier    = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]*$`)
	reservedNames = append([]string{"settings", "object", "cell", "copy"}, template.RunTimeVariables...)
	celWords      = strings.Fields(`as bool break bytes const continue double else false for function if import in int let list loop map
		namespace null package return string true type uint var void while`)
)

func (p Position) checkVariable(name string) error {
	if !identifier.MatchString(name) || slices.Contains(reservedNames, name) || slices.Contains(celWords, name) {
		return p.Errorf("%q cannot be a variable: use letters and digits, and neither a word of CEL nor one of %v", name, reservedNames)
	}
	return nil
}

// combine returns every combination, with the first axis changing slowest. An axis is a list
// of scalars, or a mapping from the name that goes in the id to the value that expressions see.
func combine(file string, axes *yaml.Node) ([]combination, error) {
	if !yamlfile.IsNull(axes) && axes.Kind != yaml.MappingNode {
		return nil, yamlfile.Errorf(file, axes.Line, "axes must be a mapping")
	}
	combinations := []combination{{scope: template.Scope{}}}
	for axis, node := range yamlfile.Pairs(axes) {
		at := Position{file, axis.Line}
		if err := at.checkVariable(axis.Value); err != nil {
			return nil, err
		}
		names, values, err := axisValues(at, node)
		if err != nil {
			return nil, err
		}
		if len(combinations)*len(names) > maxCells {
			return nil, at.Errorf("the axes make more than %d cells", maxCells)
		}
		var wider []combination
		for _, earlier := range combinations {
			for i, name := range names {
				wider = append(wider, combination{append(slices.Clip(earlier.values), axis.Value+"="+name), earlier.scope.With(axis.Value, values[i])})
			}
		}
		combinations = wider
	}
	return combinations, nil
}

func axisValues(at Position, node *yaml.Node) (names []string, values []any, err error) {
	if len(node.Content) == 0 || len(node.Content) > 2*maxCells {
		return nil, nil, at.Errorf("an axis is a list or a mapping of 1 to %d values", maxCells)
	}
	// In a list, each item is its own name.
	stride := 1
	if node.Kind == yaml.MappingNode {
		stride = 2
	}
	for entry := range slices.Chunk(node.Content, stride) {
		name, at := entry[0].Value, Position{at.File, entry[0].Line}
		if err := at.checkName("axis value", name); err != nil {
			return nil, nil, err
		}
		if slices.Contains(names, name) {
			return nil, nil, at.Errorf("axis value %q is given twice", name)
		}
		expanded, err := template.Expand(at.File, entry[stride-1], nil)
		if err != nil {
			return nil, nil, err
		}
		var value any
		if err := yamlfile.Decode(at.File, expanded, &value); err != nil {
			return nil, nil, err
		}
		names, values = append(names, name), append(values, value)
	}
	return names, values, nil
}
