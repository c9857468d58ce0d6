package reports_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// siteOf publishes the reports, whatever verdicts they hold, and returns the site's folder.
func siteOf(t testing.TB, all ...*reports.Report) string {
	g, dir, out := NewWithT(t), t.TempDir(), t.TempDir()
	for i, report := range all {
		save(g, report, dir, "deep", fmt.Sprint(i, ".json"))
	}
	g.Expect(reports.WriteSite(dir, out)).To(Equal(len(all)))
	return out
}

// badgeText returns a badge's label and message.
func badgeText(g Gomega, path ...string) string {
	var badge struct {
		Texts []string `xml:"g>text"`
	}
	g.Expect(xml.Unmarshal([]byte(contents(g, path...)), &badge)).To(Succeed())
	return strings.Join(badge.Texts, ": ")
}

func TestBadgesAreEarned(t *testing.T) {
	for _, test := range []struct {
		says   string
		change func(*reports.Report)
	}{
		{"conformant", func(*reports.Report) {}},
		{"not thorough", func(r *reports.Report) { r.Run.Thorough = false }},
		{"partial run", func(r *reports.Report) { r.Run.Filter.Label = "must" }},
		{"partial run", func(r *reports.Report) { r.Run.Filter.Shard = "1/1" }},
		{"partial run", func(r *reports.Report) { r.Run.Debug = true }},
		{"partial run", func(r *reports.Report) { r.Results[1].Outcome = reports.NotRun }},
		{"incomplete", func(r *reports.Report) { r.Results[0].Outcome = reports.Error }},
		{"not conformant", func(r *reports.Report) { r.Results = sample(reports.KnownGap, reports.Passed).Results }},
		{"untested", func(r *reports.Report) { r.Results = nil }},
	} {
		// The stored verdicts still say conformant.
		g, report := NewWithT(t), conformant("acme", "v1.0.0")
		test.change(report)
		out := siteOf(t, report)
		for _, release := range []string{"v1.0.0", "latest"} {
			base := filepath.Join(out, "badges/acme", release)
			g.Expect([]string{badgeText(g, base+".svg"), badgeText(g, base, "c.svg"), badgeText(g, base, "c/real.svg"), badgeText(g, base, "c/fake.svg")}).
				To(Equal([]string{"acme v1.0.0: " + test.says, "c: " + test.says, "c real: " + test.says, "c fake: untested"}))
		}
		g.Expect(reports.Validate(filepath.Join(out, "reports/acme/v1.0.0"))).To(BeEmpty())
	}
}

func TestABadgeClaimsNoMoreThanWasRun(t *testing.T) {
	g := NewWithT(t)
	narrowed, idle, weaker := conformant("a", "v1"), conformant("a", "v1"), conformant("a", "v1")
	narrowed.Run.Filter.Contracts = []string{"c"}
	idle.Contracts[0].Roles[1].Real, idle.Results[0].Clauses, idle.Results[1].Clauses = true, []string{"M"}, []string{"S"}
	weaker.Results[0].Outcome = reports.Error
	for says, all := range map[string][]*reports.Report{
		"a v1: conformant (c only)":               {narrowed},
		"a v1: incomplete":                        {idle},
		"a v1: conformant (includes provisional)": {withProposal(conformant("a", "v1"), false)},
		"a v1: conformant":                        {withProposal(conformant("a", "v1"), true)},
	} {
		g.Expect(badgeText(g, siteOf(t, all...), "badges/a/v1.svg")).To(Equal(says))
	}
	out := siteOf(t, withProposal(conformant("a", "v1"), false), weaker)
	g.Expect(badgeText(g, out, "badges/a/v1/c/real.svg")).To(Equal("c real: incomplete"), "the worst report counts")
	g.Expect(badgeText(g, out, "badges/a/v1/p/real.svg")).To(Equal("p real: conformant (provisional)"))
	g.Expect(filepath.Join(out, "reports/a/v1/report-2.html")).To(BeARegularFile())
}

func TestLatest(t *testing.T) {
	for want, inOrderOfRun := range map[string][]string{"v1.10.0": {"v1.10.0-rc.1", "v1.10.0", "v1.9.9"}, "abc": {"v2.0.0", "main", "abc"}} {
		var all []*reports.Report
		for i, version := range inOrderOfRun {
			all = append(all, conformant("a", version))
			all[i].Run.StartedAt = all[i].Run.StartedAt.Add(time.Duration(i) * time.Hour)
		}
		g := NewWithT(t)
		g.Expect(badgeText(g, siteOf(t, all...), "badges/a/latest.svg")).To(Equal("a " + want + ": conformant"))
	}
}

func TestNamesAreSafeInASite(t *testing.T) {
	g := NewWithT(t)
	names := []string{"a", "A", "a.svg", "latest", "..", "../../up", "", "a/b", "a-b", strings.Repeat("é", 300), hostile}
	var all []*reports.Report
	for _, name := range names {
		all = append(all, conformant("s", name), conformant(name, "v1"))
	}
	out := siteOf(t, all...)
	badges, err := filepath.Glob(filepath.Join(out, "badges/*/*.svg"))
	g.Expect(badges, err).To(HaveLen(3*len(names) + 1))
	for _, badge := range badges {
		g.Expect(strings.TrimPrefix(badge, out)).To(MatchRegexp(`^(/[a-z0-9][a-z0-9._~-]{0,90}){3}$`))
		g.Expect(badgeText(g, badge)).To(HaveSuffix(": conformant"))
	}
	g.Expect(contents(g, out, "index.html")).NotTo(ContainSubstring("<img src=x"))
}

func TestSiteTouchesOnlyItsOwnFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	out := filepath.Join(dir, "site")
	old := save(g, conformant("a", "v1"), dir, "v1/report.json")
	put(g, `{"name": "other"}`, dir, "package.json")
	put(g, "{ cut short", dir, "v1/cells/c/M/result.json")
	index := put(g, "mine", out, "index.html")
	g.Expect(reports.WriteSite(dir, out)).Error().To(MatchError(ContainSubstring("index.html was not written by fleetproof")))
	g.Expect(os.ReadDir(out)).To(HaveLen(1))
	notes := filepath.Join(out, "notes.html")
	g.Expect(os.Rename(index, notes)).To(Succeed())
	g.Expect(reports.WriteSite(dir, out)).To(Equal(1))

	g.Expect(os.RemoveAll(filepath.Dir(old))).To(Succeed())
	save(g, conformant("a", "v2"), dir, "v2.json")
	kept := put(g, "mine", out, "reports/a/v1/notes.txt")
	g.Expect(reports.WriteSite(dir, out)).To(Equal(1))
	g.Expect(filepath.Glob(filepath.Join(out, "*/a/v1*"))).To(ConsistOf(filepath.Dir(kept)))
	g.Expect(os.ReadDir(filepath.Dir(kept))).To(HaveLen(1))
	g.Expect(contents(g, notes)).To(Equal("mine"))

	put(g, "edited", index)
	g.Expect(reports.WriteSite(dir, out)).Error().To(MatchError(ContainSubstring("has been edited")))
	g.Expect(contents(g, index)).To(Equal("edited"))
}

func TestSiteRefusesBadInput(t *testing.T) {
	g, dir, out, elsewhere := NewWithT(t), t.TempDir(), t.TempDir(), t.TempDir()
	g.Expect(reports.WriteSite(dir, out)).Error().To(MatchError(ContainSubstring("there is no report")))
	good := save(g, conformant("a", "v1"), dir, "v1.json")
	g.Expect(reports.WriteSite(good, out)).Error().To(MatchError(ContainSubstring("is not a folder")))
	g.Expect(reports.WriteSite(dir, dir)).Error().To(MatchError(ContainSubstring("inside the output folder")))
	for name, text := range map[string]string{"v2.json": contents(g, good)[:200], "report.json": "{}", "v3.json": `{"apiVersion": "fleetproof/v2", "kind": "Report"}`} {
		path := put(g, text, dir, name)
		g.Expect(reports.WriteSite(dir, out)).Error().To(MatchError(MatchRegexp(name + `:\d+: `)))
		g.Expect(os.Remove(path)).To(Succeed())
	}
	g.Expect(os.ReadDir(out)).To(BeEmpty())

	g.Expect(os.Symlink(elsewhere, filepath.Join(out, "badges"))).To(Succeed())
	g.Expect(reports.WriteSite(dir, out)).Error().To(MatchError(ContainSubstring("cannot write")))
	g.Expect(os.ReadDir(elsewhere)).To(BeEmpty())
}
