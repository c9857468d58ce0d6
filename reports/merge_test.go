package reports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gofrs/flock"
	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// shardOf is one of two shards of a conformant run, each with one cell.
func shardOf(index int) *reports.Report {
	report := conformant("acme", "v1")
	report.Run.Filter.Shard, report.Run.Faults = fmt.Sprintf("%d/2", index), true
	report.Run.Command = "fleetproof verify --shard " + report.Run.Filter.Shard + " --faults"
	report.Run.StartedAt, report.Run.DurationSeconds = report.Run.StartedAt.Add(time.Duration(index)*time.Second), 10
	report.Run.KubernetesVersion = "v1.34.3"
	report.Subject.Access = []reports.Access{{Process: "p", ServiceAccount: "ns/p", Forbidden: []string{"get a", fmt.Sprint("get b", index)}}}
	report.Results[0].Shard, report.Results[1].Shard, report.Results[2-index].Outcome = 1, 2, reports.NotRun
	report.Summarize()
	return report
}

func TestMergeOfAllShardsIsAWholeRun(t *testing.T) {
	g, dir, first, second := NewWithT(t), t.TempDir(), shardOf(1), shardOf(2)
	swept := first.Results[0]
	swept.ID, swept.Evidence = "c/M+crash-1-real", "cells/c/M+crash-1-real"
	first.Results = slices.Insert(first.Results, 1, swept)
	first.Run.Clusters, second.Run.Clusters, second.Results[1].Evidence = []string{"hub"}, []string{"hub", "member-1"}, "cells/c/S"
	put(g, "log", dir, "2", "cells/c/S/member-1/agent.log")
	save(g, second, dir, "2", "report.json")

	out := filepath.Join(dir, "out")
	merged, err := reports.Merge([]string{filepath.Join(dir, "2"), save(g, first, dir, "1", "report.json")}, out)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merged.Results).To(HaveExactElements(HaveField("ID", "c/M"), And(HaveField("ID", swept.ID), HaveField("Evidence", "")), HaveField("Evidence", "cells/c/S")))
	g.Expect(merged.Run).To(And(HaveField("Partial", false), HaveField("Command", "fleetproof verify --faults"),
		HaveField("DurationSeconds", 11.0), HaveField("Clusters", []string{"hub", "member-1"})))
	g.Expect(merged.Subject.Access).To(ConsistOf(HaveField("Forbidden", []string{"get a", "get b1", "get b2"})))
	g.Expect(merged.Contracts[0].Roles[0].Verdict).To(Equal(reports.Conformant))
	g.Expect(merged.ExitCode()).To(Equal(reports.ExitOK))
	g.Expect(contents(g, out, "cells/c/S/member-1/agent.log")).To(Equal("log"))
	g.Expect(reports.Validate(out)).To(BeEmpty())
	g.Expect(reports.Reset(out)).To(Succeed())
	g.Expect(filesIn(g, out)).To(BeEmpty(), "the copied evidence is ours")
}

func TestMergeJoinsWhatEachShardSaw(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	var paths []string
	for index := 1; index <= 2; index++ {
		shard := withChecks(shardOf(index))
		shard.Subject.Config = &reports.SubjectConfig{Settings: map[string]string{"a": "1", "b": "2"}}
		shard.Subject.Access[0].OtherWrites = []string{"create secrets", fmt.Sprint("create a", index)}
		shard.Run.Warnings, shard.Results[index-1].Judged = []string{"both", fmt.Sprint(index)}, map[string]int{"stays-up": index}
		paths = append(paths, save(g, shard, dir, fmt.Sprint(index, ".json")))
	}
	merged, err := reports.Merge(paths, t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merged.Subject.Config.Settings).To(HaveLen(2))
	g.Expect(merged.Subject.Access[0].OtherWrites).To(Equal([]string{"create a1", "create a2", "create secrets"}))
	g.Expect(merged.Run.Warnings).To(Equal([]string{"both", "1", "2"}))
	g.Expect(merged.Contracts[0].Invariants[0].Writes).To(Equal(3))
	g.Expect(merged.Contracts[0].Roles[0].Verdict).To(Equal(reports.Conformant))
}

func TestMergeOfAMissingOrInterruptedShardCannotTell(t *testing.T) {
	g, dir, interrupted := NewWithT(t), t.TempDir(), shardOf(2)
	interrupted.Run.Error, interrupted.Run.KubernetesVersion = "interrupted", ""
	first := save(g, shardOf(1), dir, "1.json")
	for says, paths := range map[string][]string{
		"These shards are missing or ran nothing: 2.": {first},
		"shard 2/2: interrupted":                      {first, save(g, interrupted, dir, "2.json")},
	} {
		merged, err := reports.Merge(paths, t.TempDir())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(merged.Summary()).To(ContainSubstring(says))
		g.Expect(merged.Totals[reports.NotRun]).To(Equal(2 - len(paths)))
		g.Expect(merged.ExitCode()).To(Equal(reports.ExitUnknown))
		g.Expect(merged.Contracts[0].Roles[0].Verdict).To(Equal(reports.Incomplete))
	}
}

func TestMergeRefuses(t *testing.T) {
	for cause, change := range map[string]func(*reports.Report){
		"differ in subject":          func(r *reports.Report) { r.Subject.Version = "v2" },
		"differ in harness commit":   func(r *reports.Report) { r.Run.HarnessCommit = "abc" },
		"differ in API server flags": func(r *reports.Report) { r.Run.APIServer = []string{"--v=2"} },
		"differ in settings": func(r *reports.Report) {
			r.Subject.Config = &reports.SubjectConfig{Settings: map[string]string{"a": "b"}}
		},
		"differ in reactsWithin": func(r *reports.Report) { r.Subject.Config = &reports.SubjectConfig{ReactsWithin: "1s"} },
		"differ in budgets": func(r *reports.Report) {
			r.Subject.Config = &reports.SubjectConfig{Budgets: map[string]string{"settle": "1s"}}
		},
		"differ in processes": func(r *reports.Report) {
			r.Subject.Config = &reports.SubjectConfig{Processes: []reports.Process{{Arguments: []string{"-v"}}}}
		},
		"or clauses of contract c":     func(r *reports.Report) { withChecks(r) },
		"differ in binaries":           func(r *reports.Report) { r.Subject.Binaries = []reports.Binary{{Digest: "sha256:1"}} },
		"differ in contracts":          func(r *reports.Report) { r.Contracts[0].CRDDigest = "sha256:1" },
		"differ in the roles":          func(r *reports.Report) { r.Contracts[0].Roles[1].Real = true },
		"differ in filter":             func(r *reports.Report) { r.Run.Filter.Label = "must" },
		"thorough: false":              func(r *reports.Report) { r.Run.Thorough = false },
		"debug: true":                  func(r *reports.Report) { r.Run.Debug = true },
		"differ in number of shards":   func(r *reports.Report) { r.Run.Filter.Shard = "2/3" },
		"differ in Kubernetes version": func(r *reports.Report) { r.Run.KubernetesVersion = "v1.33.0" },
		"differ in the ServiceAccount": func(r *reports.Report) { r.Subject.Access[0].ServiceAccount = "" },
		"both are shard 1/2":           func(r *reports.Report) { *r = *shardOf(1) },
		"is not a shard":               func(r *reports.Report) { r.Run.Filter.Shard = "" },
		"different cells: 2 against 1": func(r *reports.Report) { r.Results = r.Results[1:] },
		`only the first has "c/M"`:     func(r *reports.Report) { r.Results[0].Shard = 2 },
		"none of the 2 shards":         func(r *reports.Report) { r.Results[1].Shard = 0 },
		"has an outcome in shard 2":    func(r *reports.Report) { r.Results[0].Outcome = reports.Failed },
		"not a folder under cells":     func(r *reports.Report) { r.Results[1].Evidence = "cells/../../other" },
	} {
		g, dir, out, second := NewWithT(t), t.TempDir(), t.TempDir(), shardOf(2)
		change(second)
		g.Expect(reports.Reset(out)).To(Succeed())
		g.Expect(conformant("acme", "v0").Write(out)).To(Succeed())
		g.Expect(reports.Merge([]string{save(g, shardOf(1), dir, "1.json"), save(g, second, dir, "2.json")}, out)).Error().To(MatchError(ContainSubstring(cause)))
		g.Expect(filepath.Join(out, "report.json")).NotTo(BeAnExistingFile(), "an older report must not pass for the merge")
	}
}

func TestMergeRespectsARunsLock(t *testing.T) {
	g, out := NewWithT(t), t.TempDir()
	shard := save(g, shardOf(1), t.TempDir(), "1.json")
	g.Expect(conformant("running", "v1").Write(out)).To(Succeed())
	run := flock.New(out, flock.SetFlag(os.O_RDONLY))
	g.Expect(run.TryLock()).To(BeTrue())
	g.Expect(reports.Merge([]string{shard}, out)).Error().To(MatchError(ContainSubstring("another run is writing to")))
	g.Expect(reports.Read(out)).To(HaveField("Subject.Name", "running"))

	g.Expect(run.Unlock()).To(Succeed())
	g.Expect(reports.Merge([]string{shard}, out)).Error().NotTo(HaveOccurred())
	g.Expect(run.TryLock()).To(BeTrue(), "a merge gives the lock back")
	g.Expect(run.Unlock()).To(Succeed())
}

func TestMergeHarmsNothing(t *testing.T) {
	g, dir, out := NewWithT(t), t.TempDir(), t.TempDir()
	g.Expect(reports.Reset(dir)).To(Succeed())
	g.Expect(shardOf(1).Write(dir)).To(Succeed())
	link := filepath.Join(t.TempDir(), "link")
	g.Expect(os.Symlink(dir, link)).To(Succeed())
	g.Expect(reports.Merge([]string{dir}, link)).Error().To(MatchError(ContainSubstring("would replace the shard")))
	g.Expect(reports.Validate(dir)).To(BeEmpty())

	mine := put(g, "mine", out, "report.html")
	g.Expect(reports.Merge([]string{dir}, out)).Error().To(MatchError(ContainSubstring("was not written by fleetproof")))
	g.Expect(contents(g, mine)).To(Equal("mine"))
}
