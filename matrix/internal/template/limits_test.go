package template

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestNoExpressionTakesAllTheMemory(t *testing.T) {
	g, scope := NewWithT(t), Scope{"big": strings.Repeat("a", 1<<20)}
	doubled := "[big]" + strings.Repeat(".map(a, [a, a])", 20)
	for _, expression := range []string{
		"lists.range(1000000000)", "lists.range(-1)", "big.replace('a', big)", "big.replace('', big, 100000)", "lists.range(9000).map(n, 'a').join(big)",
		"lists.range(9000).map(n, big).join()", doubled, doubled + ".flatten(20)", "'%s'.format([" + doubled + "])",
	} {
		_, err := Evaluate(expression, scope)
		g.Expect(err).To(MatchError(MatchRegexp("larger than 8 MiB|from 0 to 100000 items")), expression)
	}
	for expression, want := range map[string]string{
		"lists.range(3).map(n, string(n)).join('-')": "0-1-2", "'a.b.c'.replace('.', '-', 1)": "a-b.c", "'%d'.format([[[1]].flatten().distinct()[0]])": "1",
	} {
		g.Expect(Check(expression)).To(Succeed())
		g.Expect(Evaluate(expression, nil)).To(Equal(want))
	}
}
