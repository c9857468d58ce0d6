// Package template replaces $(expression) in YAML with the value of that CEL expression.
//
// There are two passes. Expand runs when a cell is loaded, and leaves alone what needs the
// objects that steps save. Finish runs just before a step does, and turns $$( into $(.
package template

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// Scope holds the variables that expressions can use.
type Scope map[string]any

// With returns a copy of the scope with one more variable.
func (s Scope) With(name string, value any) Scope {
	wider := Scope{}
	maps.Copy(wider, s)
	wider[name] = value
	return wider
}

// RunTimeVariables exist only once a cell is running.
var RunTimeVariables = []string{"saved", "now"}

var usesRunTime = regexp.MustCompile(`(^|[^.\w'"])(saved[.\[]|now\b)`)

// Expand returns a copy of node with each expression replaced, except those that need a running cell.
// An expression that is a whole value keeps its type.
func Expand(file string, node *yaml.Node, scope Scope) (*yaml.Node, error) {
	return expander{file: file, scope: scope}.node(node)
}

// Finish returns a copy of node with every remaining expression replaced.
func Finish(file string, node *yaml.Node, scope Scope) (*yaml.Node, error) {
	return expander{file: file, scope: scope, final: true}.node(node)
}

// Escape returns a copy of a value whose text Finish will leave as it is.
func Escape(value any) any {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, "$(", "$$(")
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = Escape(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, item := range value {
			object[Escape(key).(string)] = Escape(item)
		}
		return object
	}
	return value
}

type expander struct {
	file  string
	scope Scope
	final bool
	// visit, if set, is given each expression in place of evaluating it.
	visit func(expression string)
}

func (e expander) node(node *yaml.Node) (*yaml.Node, error) {
	if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, "$(") {
		value, err := e.text(node.Value)
		if err != nil {
			return nil, yamlfile.Errorf(e.file, node.Line, "%w", err)
		}
		return yamlfile.Encode(value, node.Line), nil
	}
	expanded := *node
	expanded.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		var err error
		if expanded.Content[i], err = e.node(child); err != nil {
			return nil, err
		}
	}
	return &expanded, nil
}

func (e expander) text(text string) (any, error) {
	var result strings.Builder
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "$(")
		if !found {
			return result.String() + rest, nil
		}
		if strings.HasSuffix(before, "$") {
			result.WriteString(before)
			if !e.final {
				result.WriteString("$")
			}
			result.WriteString("(")
			rest = after
			continue
		}
		end := closingParenthesis(after)
		if end < 0 {
			return nil, fmt.Errorf("$( is not closed in %q; inside [...] or {...}, put an expression with a comma in quotes", text)
		}
		value, err := e.evaluate(after[:end])
		if err != nil {
			return nil, fmt.Errorf("$(%s): %w", after[:end], err)
		}
		if len(text) == end+len("$()") {
			return value, nil
		}
		result.WriteString(before + fmt.Sprint(value))
		if rest = after[end+1:]; result.Len() > maxSize {
			return nil, errTooLarge
		}
	}
}

func (e expander) evaluate(expression string) (any, error) {
	if e.visit != nil {
		e.visit(expression)
		return "", nil
	}
	if !e.final && usesRunTime.MatchString(expression) {
		return "$(" + expression + ")", Check(expression, append(slices.Collect(maps.Keys(e.scope)), RunTimeVariables...)...)
	}
	if value, isVariable := e.scope[expression]; isVariable {
		return value, checkValue(value)
	}
	return Evaluate(expression, e.scope)
}

// closingParenthesis finds the end of an expression, skipping nested pairs and quoted text.
func closingParenthesis(text string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return i
		case c == ')':
			depth--
		}
	}
	return -1
}

// Static returns a copy of node without the values that hold expressions, so that the rest can be checked
// before those have anything to work on. It calls visit with each expression, and the line that it is on.
func Static(file string, node *yaml.Node, visit func(expression string, line int)) (*yaml.Node, error) {
	kept := *node
	kept.Content = nil
	stride := map[bool]int{true: 2, false: 1}[node.Kind == yaml.MappingNode]
	for entry := range slices.Chunk(node.Content, stride) {
		value, dynamic := entry[stride-1], false
		for _, part := range entry {
			e := expander{file: file, visit: func(expression string) { dynamic = true; visit(expression, part.Line) }}
			if _, err := e.text(part.Value); err != nil {
				return nil, yamlfile.Errorf(file, part.Line, "%w", err)
			}
		}
		value, err := Static(file, value, visit)
		if err != nil {
			return nil, err
		} else if !dynamic {
			kept.Content = append(append(kept.Content, entry[:stride-1]...), value)
		}
	}
	return &kept, nil
}
