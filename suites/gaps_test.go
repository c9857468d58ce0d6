package suites

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestWrittenGapsNeverEndInsideANumber(t *testing.T) {
	g, result := NewWithT(t), reports.Result{Outcome: reports.Failed}
	matches := map[string]string{
		"found 1": "found 1", "found 12": "found 12", "found 123; and more": "found 123;", "found 1234\nmore": "found 1234\n",
		"copy a1 has 3; the other has 35": "copy a1 has 3;", "none is ready; 2 wait": "none is ready", "waited 1.5s": "waited 1.5s",
	}
	for seen := range matches {
		result.Failures = append(result.Failures, reports.Failure{Clause: "C", Check: "step", Seen: seen})
	}
	gaps := gapsIn(&reports.Report{Results: []reports.Result{result}})
	g.Expect(gaps).To(HaveLen(1))
	pattern := regexp.MustCompile(gaps[0].Fails["step"])
	for seen, match := range matches {
		g.Expect(pattern.FindString(seen)).To(Equal(match))
	}
	g.Expect(pattern.FindString("found 13")).To(BeEmpty())
}

func TestGapsAreNotWrittenForADerivedCell(t *testing.T) {
	const subject = "../examples/script-provisioner/subject.yaml"
	check := func(cell string) error {
		return Request{Subject: subject, Filter: reports.Filter{Cells: []string{cell}}}.CheckGapsFile(subject)
	}
	g := NewWithT(t)
	g.Expect(check("claim/fulfil")).To(Succeed())
	g.Expect(check("claim/fulfil+lose-1-provisioner")).To(MatchError(ContainSubstring("a gap cannot name one")))
	g.Expect(check("claim/fulfil+mutant-A-1.bug")).To(MatchError(ContainSubstring("a gap cannot name one")))
}
