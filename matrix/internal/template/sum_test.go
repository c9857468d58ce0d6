package template

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestSum(t *testing.T) {
	g, scope := NewWithT(t), Scope{"sets": []any{map[string]any{"size": int64(2)}, map[string]any{"size": int64(3)}}, "number": int64(1)}
	for _, expression := range []string{
		"[].sum() == 0", "[4].sum() == 4", "[1, 2, -5].sum() == -2", "[0.5, 0.25].sum() == 0.75", "sets.map(set, set.size).sum() == 5",
		"[duration('1s'), duration('2s')].sum() == duration('3s')",
	} {
		g.Expect(Check(expression, "sets")).To(Succeed())
		g.Expect(Evaluate(expression, scope)).To(BeTrue(), expression)
	}
	for _, expression := range []string{
		"['1', '2'].sum()", "['1'].sum()", "[[1], [2]].sum()", "[null].sum()", "[true].sum()", "[b'a', b'b'].sum()", "sets.sum()", "number.sum()",
		"[1, 0.5].sum()", "[1, '2', 3].sum()", "[9223372036854775807, 1].sum()",
	} {
		_, err := Evaluate(expression, scope)
		g.Expect(err).To(HaveOccurred(), expression)
	}
}
