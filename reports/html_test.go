package reports_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestALargePageIsWholeAndSmall(t *testing.T) {
	g := NewWithT(t)
	report := large(g, 11)
	page := formats(g, report)["html"]
	g.Expect(len(report.Results)).To(BeNumerically("~", 4000, 50))
	g.Expect(len(page)).To(BeNumerically("<", 1700_000))

	drawn := map[string]string{}
	for _, match := range regexp.MustCompile(`class="mark [^>]*title="([^"]*): ([a-z-]+)"`).FindAllStringSubmatch(page, -1) {
		g.Expect(drawn[match[1]]).To(BeEmpty(), "%s is drawn twice", match[1])
		drawn[strings.ReplaceAll(match[1], "&#43;", "+")] = match[2]
	}
	for _, result := range report.Results {
		g.Expect(drawn[result.ID]).To(BeEquivalentTo(result.Outcome), result.ID)
	}
	for _, match := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(page, -1) {
		g.Expect(strings.Count(page, ` id="`+match[1]+`"`)).To(Equal(1), "target of #%s", match[1])
	}
}
