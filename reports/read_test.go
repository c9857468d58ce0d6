package reports_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestValidateAccepts(t *testing.T) {
	g := NewWithT(t)
	text := contents(g, literal)
	for name, text := range map[string]string{
		"a real report":           text,
		"a BOM and CRLF":          "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"a later release's field": strings.ReplaceAll(strings.Replace(text, "{", `{"signature": {},`, 1), `"rerun":`, `"cost": 3, "rerun":`),
		"a key in another case":   strings.ReplaceAll(text, `"rerun":`, `"Outcome": "passed", "rerun":`),
	} {
		path := put(g, text, t.TempDir(), "report.json")
		g.Expect(reports.Validate(path)).To(BeEmpty(), name)
		g.Expect(reports.Read(path)).To(HaveField("Totals", HaveKeyWithValue(reports.KnownGap, 7)), name)
	}
}

func TestValidateNamesLineAndCause(t *testing.T) {
	g := NewWithT(t)
	text := contents(g, literal)
	for _, test := range []struct {
		from, to, cause string
		readable        bool
	}{
		{`"passed": 13`, `"passed": 20`, "totals/passed: says 20, but the results give 13", true},
		{`"verdict": "incomplete"`, `"verdict": "conformant"`, "contracts/0/roles/0/verdict: says conformant, but the results give incomplete", true},
		{`"verdict": "known-gap"`, `"verdict": "passed"`, "says passed, but the results give known-gap", true},
		{`"partial": true`, `"partial": false`, "run/partial: says false", true},
		{`"outcome": "known-gap"`, `"outcome": "passed"`, "results/9/outcome: says passed, but the cell has failures", false},
		{`"outcome": "passed"`, `"outcome": "known-gap"`, "needs failures", false},
		{`"outcome": "passed"`, `"outcome": "fine"`, "outcome: value must be one of", false},
		{`"outcome": "passed"`, `"outcome": "failed", "outcome": "passed"`, "outcome: given twice", false},
		{`"level": "MUST"`, `"level": "must"`, "level: value must be one of", false},
		{`"thorough": false`, `"thorough": "yes"`, "run/thorough: got string, want boolean", false},
		{`"startedAt": "2`, `"startedAt": "x`, "run/startedAt: ", false},
		{`"label": "spike"`, `"shard": "3/2"`, `"3/2" is not i/n`, false},
		{`"contract": "claim"`, `"contract": "other"`, `no contract "other"`, false},
		{`"role": "schema"`, `"role": "nobody"`, `no role "nobody"`, false},
		{`"gap": "join-window"`, `"gap": "other"`, `no gap "other"`, false},
		{`"id": "claim/squatted-name"`, `"id": "claim/failed-claim"`, "listed twice", false},
	} {
		before, _, found := strings.Cut(text, test.from)
		g.Expect(found).To(BeTrue(), test.from)
		path := put(g, strings.Replace(text, test.from, test.to, 1), t.TempDir(), "report.json")
		g.Expect(reports.Validate(path)).To(ConsistOf(And(HavePrefix(fmt.Sprintf("%s:%d: ", path, strings.Count(before, "\n")+1)), ContainSubstring(test.cause))))
		if report, err := reports.Read(path); test.readable {
			g.Expect(reports.Read(literal)).To(Equal(report), "Read recomputes")
		} else {
			g.Expect(err).To(MatchError(ContainSubstring(test.cause)))
		}
	}
}

func TestValidateTellsUnreadableFromInvalid(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for text, cause := range map[string]string{"": ":1: not JSON", "{\n\n oops": ":3: not JSON", "{} {}": ":1: not JSON"} {
		g.Expect(reports.Validate(put(g, text, dir, "bad.json"))).Error().To(MatchError(ContainSubstring("bad.json" + cause)))
	}
	g.Expect(reports.Validate(dir)).Error().To(MatchError(ContainSubstring("report.json: no such file")))
	for text, cause := range map[string]string{"[]": "not a report", "null": "not a report", `{"apiVersion": "fleetproof/v1", "kind": "Report"}`: "missing properties"} {
		g.Expect(reports.Validate(put(g, text, dir, "bad.json"))).To(ConsistOf(ContainSubstring(cause)))
	}
}

func TestAReportThatCallsItselfPartialStaysSo(t *testing.T) {
	g, report := NewWithT(t), conformant("acme", "v1")
	report.Run.Partial = true
	read, err := reports.Read(save(g, report, t.TempDir(), "report.json"))
	g.Expect(err).NotTo(HaveOccurred())
	read.Summarize()
	g.Expect(read.Contracts[0].Roles[0].Verdict).To(Equal(reports.Incomplete))
}
