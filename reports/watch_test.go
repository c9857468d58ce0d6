package reports_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestRejectShortWatches(t *testing.T) {
	for _, test := range []struct {
		outcome        reports.Outcome
		watched        float64
		contract, role string
		want           reports.Outcome
	}{
		{"passed", 0.25, "c", "real", "error"}, {"known-gap", 0.25, "c", "real", "error"}, {"gap-closed", 0.25, "c", "real", "error"},
		{"failed", 0.25, "c", "real", "failed"}, {"unsupported", 0.25, "c", "real", "unsupported"},
		{"passed", 0.999, "c", "real", "error"}, {"passed", 1, "c", "real", "passed"}, {"passed", 0, "c", "real", "passed"},
		{"passed", 0.25, "c", "fake", "passed"}, {"passed", 0.25, "other", "real", "passed"},
	} {
		g, report := NewWithT(t), withChecks(sample(test.outcome, reports.Failed))
		report.Results[0].WatchedSeconds, report.Results[0].Roles = test.watched, []string{"quick", "real"}
		report.Results[1].Contract, report.Results[1].Silences = test.contract, map[string]float64{test.role: 1, "quick": 0.01}
		report.RejectShortWatches()
		g.Expect(report.Results[0].Outcome).To(Equal(test.want), "%v", test)
		g.Expect(report.Totals[test.want]).NotTo(BeZero(), "%v", test)

		once := slices.Clone(report.Results)
		report.RejectShortWatches()
		g.Expect(report.Results).To(Equal(once), "%v", test)
	}
}

func TestAShortWatchTellsWhatToDeclare(t *testing.T) {
	for silence, says := range map[float64]string{
		0.2: "0.2s of silence; declare reactsWithin: 0.3s", 0.2001: "0.201s of silence; declare reactsWithin: 0.4s",
		1.1: "1.1s of silence; declare reactsWithin: 1.7s", 60: "60s of silence; declare reactsWithin: 90s",
	} {
		report := checked()
		report.Results[0].WatchedSeconds, report.Results[0].Silences = 0.1009, map[string]float64{"real": silence}
		report.RejectShortWatches()
		NewWithT(t).Expect(report.Results[0].Message).To(Equal("the cell took 0.1s of silence for rest, but role real was seen to act after " + says))
	}
}

func TestMergeAndCollectRejectShortWatches(t *testing.T) {
	g, dir, first, second := NewWithT(t), t.TempDir(), withChecks(shardOf(1)), withChecks(shardOf(2))
	second.Results[1].WatchedSeconds, second.Results[1].Silences = 5, map[string]float64{"real": 3}
	outcomes := HaveField("Results", HaveExactElements(HaveField("Outcome", reports.Error), HaveField("Outcome", reports.Passed)))
	g.Expect(reports.Merge([]string{save(g, first, dir, "1.json"), save(g, second, dir, "2.json")}, t.TempDir())).To(outcomes)

	g.Expect(first.Results[0].Save(dir, nil)).To(Succeed())
	g.Expect(second.Results[1].Save(dir, nil)).To(Succeed())
	g.Expect(first.Collect(dir)).To(Succeed())
	g.Expect(first).To(outcomes)
}

// everyFormat adds the site and its badges to the formats.
func everyFormat(t *testing.T, report *reports.Report) map[string]string {
	g, site := NewWithT(t), siteOf(t, report)
	rendered := formats(g, report)
	for _, name := range []string{"index.html", "badges/acme/v1.svg", "badges/acme/v1/c.svg", "badges/acme/v1/c/real.svg"} {
		rendered[name] = contents(g, site, name)
	}
	return rendered
}

func TestEveryFormatBoundsConformance(t *testing.T) {
	for says, change := range map[string]func(*reports.Report){
		"absences watched for at least 2s, thorough":        func(r *reports.Report) { r.Results[0].WatchedSeconds = 3 },
		"absences watched for at least 0.25s, not thorough": func(r *reports.Report) { r.Results[1].WatchedSeconds, r.Run.Thorough = 0.25, false },
		"absences watched for at least 4s, thorough":        func(r *reports.Report) { r.Results[0].Roles, r.Results[1].WatchedSeconds = nil, 4 },
		"no absence was watched, thorough":                  func(r *reports.Report) { r.Results[0].WatchedSeconds, r.Results[1].WatchedSeconds = 0, 0 },
	} {
		report := checked()
		change(report)
		NewWithT(t).Expect(everyFormat(t, report)).To(HaveEach(ContainSubstring(says)))
	}
	g := NewWithT(t)
	g.Expect(everyFormat(t, conformant("acme", "v1"))).NotTo(ContainElement(ContainSubstring("watched")), "an earlier release's report has no bound to give")
	g.Expect(contents(g, siteOf(t, checked(), conformant("acme", "v1")), "badges/acme/v1.svg")).To(ContainSubstring("a time that not every report gives"))
}

func TestEveryFormatTellsWhichReactsWithinToDeclare(t *testing.T) {
	for declared, advised := range map[string]bool{"": true, "1s": true, "1.2s": false, "1m0s": false} {
		g, report := NewWithT(t), checked()
		report.Subject.Config, report.Results[0].Silences = &reports.SubjectConfig{ReactsWithin: declared}, map[string]float64{"real": 1.2}
		if advised {
			g.Expect(everyFormat(t, report)).To(HaveEach(ContainSubstring("seen to act after 1.2s of silence; declare reactsWithin: 1.8s")), declared)
		} else {
			g.Expect(everyFormat(t, report)).NotTo(ContainElement(ContainSubstring("declare reactsWithin")), declared)
		}
	}
}
