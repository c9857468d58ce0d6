package reports_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"::error::x":                 ": :error::x",
		"a\n \t::error file=a::x\nb": "a\n \t: :error file=a::x\nb",
		"\u00a0\u200b::add-mask::x":  "\u00a0\u200b: :add-mask::x",
		":::::":                      ": ::::",
		"a ##[error]x ###[group]y":   "a ## [error]x ### [group]y",
		"a\r::error::x":              "a\ufffd::error::x",
		"a\r\n::error::x":            "a\ufffd\n: :error::x",
		"\x1b[2J":                    "\ufffd[2J",
		"std::vector::at\n::1\na::b": "std::vector::at\n::1\na::b",
	} {
		g := NewWithT(t)
		g.Expect(reports.Printable(text)).To(Equal(want))
		g.Expect(reports.Printable(want)).To(Equal(want), "twice is as once")
	}
}

func TestNoFormatHoldsAWorkflowCommand(t *testing.T) {
	const log = "::error::a\n  ::stop-commands::b\r::add-mask::c ##[error]d"
	g, report := NewWithT(t), sample(reports.Failed, reports.KnownGap)
	result := &report.Results[0]
	report.Run.Error, report.Subject.Remarks, report.Results[1].Gaps[0].Reason = log, []string{log}, log
	result.Message, result.Failures[0].Seen, result.Timeline = log, log, []reports.Event{{Detail: log}}

	rendered := formats(g, report)
	rendered["explain"], rendered["line"] = result.Explain(), reports.Result{Outcome: reports.Unsupported, Message: log}.Line()
	rendered["diff"] = reports.Compare(sample(reports.Passed, reports.Passed), report).Markdown()
	for format, text := range rendered {
		g.Expect(text).To(And(ContainSubstring(":error::a"), Not(MatchRegexp(`(^|[\r\n])\s*::.*::|##\[`))), format)
	}
	dir := t.TempDir()
	g.Expect(report.Write(dir)).To(Succeed())
	g.Expect(reports.Read(dir)).To(HaveField("Results", ContainElement(HaveField("Failures", ConsistOf(HaveField("Seen", log))))))
}
