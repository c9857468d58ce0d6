package template

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

const (
	maxCost     = 1_000_000
	maxRepeated = 1 << 20
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(limits(), cel.OptionalTypes(), ext.Strings(), ext.Lists(), ext.TwoVarComprehensions(), ext.Bindings(), ext.Math(),
		cel.Function("sum", cel.MemberOverload("list_sum", []*cel.Type{cel.ListType(cel.DynType)}, cel.DynType, cel.UnaryBinding(sum))),
		cel.Function("repeat", cel.MemberOverload("string_repeat_int", []*cel.Type{cel.StringType, cel.IntType}, cel.StringType,
			cel.BinaryBinding(func(text, count ref.Val) ref.Val {
				unit, times := string(text.(types.String)), int(count.(types.Int))
				if times < 0 || times > maxRepeated || times*len(unit) > maxRepeated {
					return types.NewErr("repeat makes from 0 to %d bytes", maxRepeated)
				}
				return types.String(strings.Repeat(unit, times))
			}))))...)
})

// sum adds the items of a list, and is 0 for an empty one.
func sum(list ref.Val) (total ref.Val) {
	for items := list.(traits.Lister).Iterator(); items.HasNext() == types.True; {
		item := items.Next()
		if !slices.Contains([]ref.Type{types.IntType, types.UintType, types.DoubleType, types.DurationType}, item.Type()) || cmp.Or(total, item).Type() != item.Type() {
			return types.NewErr("sum takes numbers or durations, all of one type")
		} else if total == nil {
			total = item
		} else if total = total.(traits.Adder).Add(item); types.IsError(total) {
			return total
		}
	}
	return cmp.Or[ref.Val](total, types.IntZero)
}

// programs holds each compiled expression, and checked each that has passed Check: cells repeat the same few.
var programs, checked sync.Map

// Check reports a fault in an expression without evaluating it. Only the given variables exist.
func Check(expression string, variables ...string) error {
	key := fmt.Sprint(slices.Sorted(slices.Values(variables)), expression)
	if _, sound := checked.Load(key); sound {
		return nil
	}
	env, err := environment()
	if err != nil {
		return err
	}
	declarations := make([]cel.EnvOption, len(variables))
	for i, name := range variables {
		declarations[i] = cel.Variable(name, cel.DynType)
	}
	if env, err = env.Extend(declarations...); err != nil {
		return err
	}
	if _, issues := env.Compile(expression); issues.Err() != nil {
		return firstIssue(issues)
	}
	checked.Store(key, true)
	return nil
}

func firstIssue(issues *cel.Issues) error {
	if issues.Err() == nil {
		return nil
	}
	return errors.New(issues.Errors()[0].Message)
}

// Evaluate returns the value of a CEL expression, in JSON's types.
func Evaluate(expression string, scope Scope) (any, error) {
	program, compiled := programs.Load(expression)
	if !compiled {
		env, err := environment()
		if err != nil {
			return nil, err
		}
		ast, issues := env.Parse(expression)
		if err := firstIssue(issues); err != nil {
			return nil, err
		}
		if program, err = env.Program(ast, cel.CostLimit(maxCost)); err != nil {
			return nil, err
		}
		programs.Store(expression, program)
	}
	value, _, err := program.(cel.Program).Eval(map[string]any(scope))
	if err != nil {
		return nil, err
	}
	if sizeOf(value, maxSize) > maxSize {
		return nil, errTooLarge
	}
	return toJSON(value)
}

func toJSON(value ref.Val) (any, error) {
	var err error
	switch value := value.(type) {
	case types.Null:
		return nil, nil
	case types.String, types.Int, types.Double, types.Bool:
		return value.Value(), nil
	case types.Duration:
		return value.String(), nil
	case types.Timestamp:
		return value.UTC().Format(time.RFC3339), nil
	case traits.Mapper:
		object := map[string]any{}
		for keys := value.Iterator(); err == nil && keys.HasNext() == types.True; {
			key := keys.Next()
			object[fmt.Sprint(key.Value())], err = toJSON(value.Get(key))
		}
		return object, err
	case traits.Lister:
		list := make([]any, value.Size().(types.Int))
		for i := 0; err == nil && i < len(list); i++ {
			list[i], err = toJSON(value.Get(types.Int(i)))
		}
		return list, err
	}
	return nil, fmt.Errorf("a %s cannot be written as YAML", value.Type().TypeName())
}
