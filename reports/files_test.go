package reports_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// filesIn returns the files and links under dir, but for the marker.
func filesIn(g Gomega, dir string) (names []string) {
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != ".fleetproof" {
			names = append(names, name)
		}
		return err
	})).To(Succeed())
	return names
}

// finishedRun returns the output folder of a green run. An earlier release's has an empty marker.
func finishedRun(t *testing.T, earlierRelease bool) string {
	g, out, report := NewWithT(t), t.TempDir(), conformant("acme", "v1")
	files := func(names ...string) map[string][]byte {
		all := map[string][]byte{}
		for _, name := range names {
			all[name] = []byte("ours")
		}
		return all
	}
	g.Expect(reports.Reset(out)).To(Succeed())
	g.Expect(report.Results[0].Save(out, files("objects.yaml", "versions.jsonl", "member-1-objects.yaml", "member-1-versions.jsonl", "process-p.log"))).To(Succeed())
	g.Expect(reports.SaveFiles(out, "cells/_clusters/hub", files("kind-version.txt", "fp-control-plane/pods/etcd/0.log"))).To(Succeed())
	g.Expect(report.Write(out)).To(Succeed())
	if earlierRelease {
		put(g, "", out, ".fleetproof")
	}
	return out
}

func TestResetRemovesOurFilesAndNoOthers(t *testing.T) {
	const kept, refused, unknowable = "kept", "refused", ""
	for _, test := range []struct{ name, now, earlier string }{
		{"notes.txt", kept, kept}, {"cells/notes.txt", kept, kept}, {"cells/c/M/notes.txt", kept, kept}, {"cells/c/M/my-objects.yaml", kept, kept},
		{"cells/mine/process-p.log", kept, kept}, {"cells/_clusters/hub/notes.txt", kept, kept}, {"cells/c/S/result.json", kept, kept}, {".writing-notes", kept, kept},
		{"junit.xml", refused, refused}, {"report.json", refused, refused}, {"report.md", refused, refused}, {"report.html", refused, refused},
		{"cells/c/M/objects.yaml", refused, unknowable}, {"cells/_clusters/hub/kind-version.txt", refused, unknowable},
	} {
		for earlier, want := range map[bool]string{false: test.now, true: test.earlier} {
			if want == unknowable {
				continue
			}
			g, out := NewWithT(t), finishedRun(t, earlier)
			mine := put(g, "mine", out, test.name)
			for range 2 {
				if want == kept {
					g.Expect(reports.Reset(out)).To(Succeed(), "%v", test)
				} else {
					g.Expect(reports.Reset(out)).To(MatchError(HavePrefix(mine+" was not written by fleetproof")), "%v", test)
				}
				g.Expect(filesIn(g, out)).To(ConsistOf(test.name), "earlier release: %t", earlier)
				g.Expect(contents(g, mine)).To(Equal("mine"))
			}
		}
	}
}

func TestACopyOfACellIsTheUsers(t *testing.T) {
	for _, earlier := range []bool{false, true} {
		g, out := NewWithT(t), finishedRun(t, earlier)
		g.Expect(os.CopyFS(filepath.Join(out, "cells/c/M.old"), os.DirFS(filepath.Join(out, "cells/c/M")))).To(Succeed())
		g.Expect(reports.Reset(out)).To(Succeed())
		g.Expect(filesIn(g, out)).To(And(HaveLen(6), HaveEach(HavePrefix("cells/c/M.old/"))))
	}
}

func TestLinksAreNeitherFollowedNorRemoved(t *testing.T) {
	for _, name := range []string{".fleetproof", "report.json", "cells", "cells/c", "cells/c/M/result.json"} {
		g, out, elsewhere := NewWithT(t), finishedRun(t, false), t.TempDir()
		link, target := filepath.Join(out, name), filepath.Join(elsewhere, "moved")
		g.Expect(os.Rename(link, target)).To(Succeed())
		g.Expect(os.Symlink(target, link)).To(Succeed())
		before, report := filesIn(g, elsewhere), conformant("acme", "v2")

		g.Expect(reports.Reset(out)).To(MatchError(HavePrefix(link + " was not written")))
		g.Expect([]error{report.Write(out), report.Results[0].Save(out, nil)}).To(ContainElement(MatchError(HavePrefix(link + " was not written"))))
		g.Expect(os.Readlink(link)).To(Equal(target))
		g.Expect(filesIn(g, elsewhere)).To(Equal(before))
	}
}

func TestAFileThatAppearsDuringARunIsKeptAndIsNoResult(t *testing.T) {
	g, out, report := NewWithT(t), t.TempDir(), sample(reports.NotRun, reports.NotRun)
	g.Expect(reports.Reset(out)).To(Succeed())
	junit, result := put(g, "mine", out, "junit.xml"), put(g, `{"id": "c/M", "outcome": "passed"}`, out, "cells/c/M/result.json")
	g.Expect(report.Results[0].Save(out, nil)).To(MatchError(HavePrefix(result)))
	g.Expect(report.Collect(out)).To(MatchError(HavePrefix(result)))
	g.Expect(report.Write(out)).To(MatchError(HavePrefix(junit)))
	g.Expect(contents(g, junit)).To(Equal("mine"))
	g.Expect(reports.Read(out)).To(HaveField("Totals", HaveKeyWithValue(reports.NotRun, 2)))
}

func TestAMarkerOfSomeoneElseIsKept(t *testing.T) {
	g, out := NewWithT(t), t.TempDir()
	marker := put(g, "mine", out, ".fleetproof")
	g.Expect(reports.Reset(out)).To(MatchError(HavePrefix(marker)))
	g.Expect(contents(g, marker)).To(Equal("mine"))
}

func TestResetClearsWhatAKilledRunLeft(t *testing.T) {
	for _, earlier := range []bool{false, true} {
		g, out := NewWithT(t), finishedRun(t, earlier)
		g.Expect(os.Rename(filepath.Join(out, "cells/c/M/result.json"), filepath.Join(out, "cells/c/M/.writing-123"))).To(Succeed())
		put(g, "half", out, ".writing-456")
		put(g, "", out, "report.html")
		if !earlier {
			put(g, contents(g, out, ".fleetproof")+"\n12ab", out, ".fleetproof")
			g.Expect(reports.SaveFiles(out, "cells", map[string][]byte{"late.log": []byte("ours")})).To(Succeed())
		}
		g.Expect(reports.Reset(out)).To(Succeed())
		g.Expect(os.ReadDir(out)).To(HaveLen(1))
	}
}

func TestManyWritersShareAFolder(t *testing.T) {
	g, out := NewWithT(t), t.TempDir()
	faults := make([]error, 64)
	var writers sync.WaitGroup
	for i := range faults {
		writers.Go(func() {
			faults[i] = reports.Result{ID: fmt.Sprint("c/", i%8), Title: fmt.Sprint(i)}.Save(out, map[string][]byte{"a.log": fmt.Append(nil, i)})
		})
	}
	writers.Wait()
	g.Expect(faults).To(HaveEach(Succeed()))
	g.Expect(filesIn(g, out)).To(HaveLen(16))
	g.Expect(reports.Reset(out)).To(Succeed())
	g.Expect(filesIn(g, out)).To(BeEmpty())
}

func TestSaveFilesStaysInItsFolder(t *testing.T) {
	g, parent := NewWithT(t), t.TempDir()
	for _, name := range []string{"../../x", "../.fleetproof"} {
		g.Expect(reports.SaveFiles(filepath.Join(parent, "out"), "cells", map[string][]byte{name: nil})).To(MatchError(ContainSubstring("is no name for a file")))
	}
	g.Expect(filesIn(g, parent)).To(BeEmpty())
}

func TestACellWithALongIDIsSaved(t *testing.T) {
	g, out, longest := NewWithT(t), t.TempDir(), "c/s/"+strings.Repeat("a", 255)
	g.Expect(reports.CellDir(longest)).To(Equal("cells/" + longest))
	saved, report := []reports.Result{}, &reports.Report{}
	for _, id := range []string{longest, longest + "1", longest + "2", "c/x" + strings.Repeat("é", 200), "c" + strings.Repeat("/abc", 2000)} {
		result := reports.Result{ID: id, Outcome: reports.Passed}
		g.Expect(result.Save(out, nil)).To(Succeed())
		g.Expect(fs.ValidPath(reports.CellDir(id))).To(BeTrue())
		saved, report.Results = append(saved, result), append(report.Results, reports.Result{ID: id})
	}
	g.Expect(report.Collect(out)).To(Succeed())
	g.Expect(report.Results).To(Equal(saved))
}

func TestMakeRemovesOnlyOurReportWhenTheSuiteDoesNotCompile(t *testing.T) {
	makefile, err := filepath.Abs("../Makefile")
	if _, missing := exec.LookPath("make"); err != nil || missing != nil {
		t.Skip("this needs make")
	}
	for _, earlier := range []bool{false, true} {
		for _, mine := range []string{"junit.xml", "report.json"} {
			g, out := NewWithT(t), finishedRun(t, earlier)
			put(g, "mine", out, mine)
			// There is no suite in an empty folder.
			output, err := exec.CommandContext(t.Context(), "make", "-C", t.TempDir(), "-f", makefile, "verify-contract", "OUT="+out).CombinedOutput()
			g.Expect(err).To(HaveOccurred())
			g.Expect(filepath.Glob(filepath.Join(out, "[^.]*.*"))).To(ConsistOf(filepath.Join(out, mine)), "%s", output)
		}
	}
}
