package template

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// CEL counts the cost of a call only once it has returned, so a single call could take all the memory.
const (
	maxRange = 100_000
	// maxSize bounds a value. Each byte of text counts one, and each other part itemSize.
	maxSize  = 8 << 20
	itemSize = 16
)

var errTooLarge = fmt.Errorf("the value would be larger than %d MiB", maxSize>>20)

// limits puts a check before each function whose result can be far larger than its cost so far.
func limits() []cel.EnvOption {
	checkInput := func(name string) cel.Macro {
		return cel.ReceiverVarArgMacro(name, func(f cel.MacroExprFactory, target ast.Expr, arguments []ast.Expr) (ast.Expr, *common.Error) {
			// The separator or the format is repeated for each item.
			return f.NewMemberCall(name, f.NewCall("checkSize", target, f.NewList(copies(f, arguments)...)), arguments...), nil
		})
	}
	return []cel.EnvOption{
		cel.Macros(checkInput("join"), checkInput("flatten"), checkInput("distinct"),
			cel.ReceiverMacro("format", 1, func(f cel.MacroExprFactory, target ast.Expr, arguments []ast.Expr) (ast.Expr, *common.Error) {
				return f.NewMemberCall("format", target, f.NewCall("checkSize", arguments[0], f.NewList())), nil
			}),
			cel.ReceiverMacro("range", 1, func(f cel.MacroExprFactory, target ast.Expr, arguments []ast.Expr) (ast.Expr, *common.Error) {
				return f.NewMemberCall("range", target, f.NewCall("checkRange", arguments[0])), nil
			}),
			cel.ReceiverVarArgMacro("replace", func(f cel.MacroExprFactory, target ast.Expr, arguments []ast.Expr) (ast.Expr, *common.Error) {
				if len(arguments) < 2 {
					return nil, nil
				}
				return f.NewMemberCall("replace", f.NewCall("checkReplace", target, f.NewList(copies(f, arguments[:2])...)), arguments...), nil
			})),
		cel.Function("checkRange", cel.Overload("check_range", []*cel.Type{cel.IntType}, cel.IntType, cel.UnaryBinding(func(n ref.Val) ref.Val {
			if n.(types.Int) < 0 || n.(types.Int) > maxRange {
				return types.NewErr("lists.range makes from 0 to %d items", maxRange)
			}
			return n
		}))),
		checkFunction("checkSize", func(value ref.Val, others traits.Lister) int {
			if items, isList := value.(traits.Lister); isList {
				return sizeOf(value, maxSize) + int(min(items.Size().(types.Int), maxSize))*(sizeOf(others, maxSize)-itemSize)
			}
			return 0
		}),
		checkFunction("checkReplace", func(value ref.Val, pair traits.Lister) int {
			text, _ := value.(types.String)
			old, _ := pair.Get(types.IntZero).(types.String)
			replacement, _ := pair.Get(types.IntOne).(types.String)
			return len(text) + strings.Count(string(text), string(old))*len(replacement)
		}),
	}
}

func copies(f cel.MacroExprFactory, expressions []ast.Expr) (copied []ast.Expr) {
	for _, e := range expressions {
		copied = append(copied, f.Copy(e))
	}
	return copied
}

// checkFunction declares a function that returns its first argument, unless the call that follows would make too much of it.
func checkFunction(name string, resultSize func(value ref.Val, others traits.Lister) int) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.DynType, cel.ListType(cel.DynType)}, cel.DynType, cel.BinaryBinding(func(value, others ref.Val) ref.Val {
		if resultSize(value, others.(traits.Lister)) > maxSize {
			return types.WrapErr(errTooLarge)
		}
		return value
	})))
}

// sizeOf stops counting once it is past the limit, because lists can share their items.
func sizeOf(value ref.Val, limit int) int {
	if text, isText := value.(types.String); isText {
		return max(len(text), 1)
	}
	size := itemSize
	if items, isIterable := value.(traits.Iterable); isIterable {
		fields, isMap := value.(traits.Mapper)
		for next := items.Iterator(); size <= limit && next.HasNext() == types.True; {
			item := next.Next()
			if size += sizeOf(item, limit-size); isMap {
				size += sizeOf(fields.Get(item), limit-size)
			}
		}
	}
	return size
}

// checkValue refuses a JSON value that is too large. Variables that are built from each other could otherwise double it without end.
func checkValue(value any) error {
	if sizeOf(types.DefaultTypeAdapter.NativeToValue(value), maxSize) > maxSize {
		return errTooLarge
	}
	return nil
}
