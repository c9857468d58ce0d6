// Package celpath finds the fields that a CEL expression reads. An optional field that is misspelt is
// simply absent, so only a look at the schema shows that a condition on it could never hold.
package celpath

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/ext"
	"k8s.io/utils/ptr"
)

// Any stands in a path for an item of a list, or for a key that is not a literal.
const Any = "*"

// Use is one place at which an expression reads a variable.
type Use struct {
	// Path is the variable and then its fields.
	Path []string
	// Equals is the text that the value is compared with, if it is.
	Equals *string
}

var (
	environment = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(cel.OptionalTypes(), ext.Lists(), ext.TwoVarComprehensions(), ext.Bindings())
	})
	parsed sync.Map
)

// Uses returns those of an expression, and none for one that does not parse.
func Uses(expression string) []Use {
	if uses, known := parsed.Load(expression); known {
		return uses.([]Use)
	}
	var w walker
	if env, err := environment(); err == nil {
		if tree, issues := env.Parse(expression); issues.Err() == nil {
			w.walk(tree.NativeRep().Expr(), nil)
		}
	}
	parsed.Store(expression, w.uses)
	return w.uses
}

type walker struct {
	uses []Use
	// defaults are the texts that stand in for absent fields.
	defaults []string
}

// bindings gives the path that each variable of a comprehension stands for, or nil if that is not known.
type bindings map[string][]string

// walk notes every use in an expression, and returns the path whose value it has, or nil.
func (w *walker) walk(e ast.Expr, bound bindings) []string {
	switch e.Kind() {
	case ast.IdentKind:
		if path, isBound := bound[e.AsIdent()]; isBound {
			return path
		}
		return w.use([]string{}, e.AsIdent())
	case ast.SelectKind:
		return w.use(w.walk(e.AsSelect().Operand(), bound), e.AsSelect().FieldName())
	case ast.CallKind:
		return w.call(e.AsCall(), bound)
	case ast.ComprehensionKind:
		return w.comprehension(e.AsComprehension(), bound)
	case ast.ListKind:
		for _, item := range e.AsList().Elements() {
			w.walk(item, bound)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			w.walk(entry.AsMapEntry().Key(), bound)
			w.walk(entry.AsMapEntry().Value(), bound)
		}
	}
	return nil
}

func (w *walker) use(path []string, field string) []string {
	if path != nil {
		path = append(slices.Clip(path), field)
		w.uses = append(w.uses, Use{Path: path})
	}
	return path
}

func (w *walker) call(call ast.CallExpr, bound bindings) []string {
	arguments := call.Args()
	if call.IsMemberFunction() {
		arguments = append([]ast.Expr{call.Target()}, arguments...)
	}
	paths := make([][]string, len(arguments))
	for i, argument := range arguments {
		paths[i] = w.walk(argument, bound)
	}
	switch call.FunctionName() {
	case "orValue", "value", "or":
		if fallback := text(arguments[len(arguments)-1]); fallback != nil {
			w.defaults = append(w.defaults, *fallback)
		}
		return paths[0]
	case operators.OptSelect, operators.Index, operators.OptIndex:
		return w.use(paths[0], *cmp.Or(text(arguments[1]), ptr.To(Any)))
	case operators.Equals, operators.NotEquals:
		w.compare(paths[0], arguments[1])
		w.compare(paths[1], arguments[0])
	case operators.In:
		if key := text(arguments[0]); key != nil {
			w.use(paths[1], *key)
		} else if arguments[1].Kind() == ast.ListKind {
			for _, item := range arguments[1].AsList().Elements() {
				w.compare(paths[0], item)
			}
		}
	}
	return nil
}

// compare leaves out the empty text and the defaults, which stand in for an absent field.
func (w *walker) compare(path []string, with ast.Expr) {
	if literal := text(with); path != nil && literal != nil && *literal != "" && !slices.Contains(w.defaults, *literal) {
		w.uses = append(w.uses, Use{path, literal})
	}
}

func text(e ast.Expr) *string {
	if e.Kind() == ast.LiteralKind {
		if value, isText := e.AsLiteral().Value().(string); isText {
			return &value
		}
	}
	return nil
}

func (w *walker) comprehension(loop ast.ComprehensionExpr, outer bindings) []string {
	over, bound := w.walk(loop.IterRange(), outer), bindings{}
	maps.Copy(bound, outer)
	item := cmp.Or(loop.IterVar2(), loop.IterVar())
	bound[loop.IterVar()], bound[loop.AccuVar()] = nil, w.walk(loop.AccuInit(), outer)
	bound[item] = w.use(over, Any)
	w.walk(loop.LoopStep(), bound)
	w.walk(loop.Result(), bound)
	if keepsItems(loop.LoopStep(), item) {
		return over
	}
	return nil
}

// keepsItems recognizes the step of a filter: condition ? result + [item] : result.
func keepsItems(step ast.Expr, item string) bool {
	if step.AsCall().FunctionName() != operators.Conditional {
		return false
	}
	sum := step.AsCall().Args()[1].AsCall()
	if sum.FunctionName() != operators.Add {
		return false
	}
	added := sum.Args()[1].AsList().Elements()
	return len(added) == 1 && added[0].AsIdent() == item
}
