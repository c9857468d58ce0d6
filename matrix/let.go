package matrix

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// definition is an entry of a contract's let: a named expression that its invariants share.
type definition struct{ name, expression string }

// ruleVariables are all that any invariant can have.
var ruleVariables = []string{"object", "oldObject", "change", "deletes", "objects", "clusters", "settings"}

// define writes into each invariant the definitions that it uses, so that nothing later has to know of them.
func (c *Contract) define(let *yaml.Node) error {
	if !yamlfile.IsNull(let) && let.Kind != yaml.MappingNode {
		return c.source.at("let").Errorf("let must be a mapping")
	}
	var definitions []definition
	var faults []error
	variables := slices.Clone(ruleVariables)
	for name, node := range yamlfile.Pairs(let) {
		at, d := c.source.at("let", name.Value), definition{name: name.Value}
		if slices.Contains(ruleVariables, d.name) {
			faults = append(faults, at.Errorf("an invariant already has a variable %s", d.name))
		} else if err := errors.Join(at.checkVariable(d.name), yamlfile.Decode(at.File, node, &d.expression)); err != nil {
			faults = append(faults, err)
		} else if d.expression == "" {
			faults = append(faults, at.Errorf("%s needs an expression", d.name))
		} else {
			faults = append(faults, c.checkExpression(at, d.name, d.expression, variables))
		}
		definitions, variables = append(definitions, d), append(variables, d.name)
	}
	for _, rules := range [][]Invariant{c.Invariants, c.ConvergenceRules} {
		for i := range rules {
			rules[i].When, rules[i].Rule = bind(definitions, rules[i].When), bind(definitions, rules[i].Rule)
		}
	}
	return errors.Join(faults...)
}

// bind leaves out the definitions that an expression does not need, since what it reads decides what is worked out for it.
func bind(definitions []definition, expression string) string {
	for _, d := range slices.Backward(definitions) {
		if slices.ContainsFunc(celpath.Uses(expression), func(use celpath.Use) bool { return use.Path[0] == d.name }) {
			// Either part may end in a comment.
			expression = fmt.Sprintf("cel.bind(%s, %s\n, %s\n)", d.name, d.expression, expression)
		}
	}
	return expression
}
