package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetproof/fleetproof/reports/internal/owned"
)

// Merge joins the reports of shards, given as files or folders, and writes the result to out with
// the evidence that lies beside them. The cells of a missing shard stay NotRun. Like a run, it first
// removes an older report from out, so that a refusal leaves nothing green there. It leaves alone
// a folder that a run is writing to.
func Merge(paths []string, out string) (*Report, error) {
	for _, path := range paths {
		if path = locate(path); within(path, filepath.Join(out, JSONFile)) || within(path, filepath.Join(out, CellsDir)) {
			return nil, fmt.Errorf("writing to %s would replace the shard %s; choose another output folder", out, path)
		}
	}
	unlock, err := lock(out)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := Reset(out); err != nil {
		return nil, err
	}
	shards, err := readShards(paths)
	if err != nil {
		return nil, err
	}
	merged := mergeRuns(shards)
	for _, base := range shards[0].plan {
		i := slices.IndexFunc(shards, func(s shard) bool { return s.index == base.Shard })
		for _, result := range shards[max(i, 0)].families[base.ID] {
			if i < 0 {
				result.Message = fmt.Sprintf("shard %d/%d was not among those merged", base.Shard, shards[0].count)
			} else if result, err = result.carryEvidence(filepath.Dir(shards[i].path), out); err != nil {
				return nil, fmt.Errorf("copy the evidence of %s: %w", shards[i].path, err)
			}
			merged.Results = append(merged.Results, result)
		}
	}
	// One shard may have seen the subject act later than another waited for.
	merged.RejectShortWatches()
	return merged, merged.Write(out)
}

// lock takes the lock that a run holds on its output folder.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // Reports are for publishing.
		return nil, err
	}
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	// An error means a file system that cannot lock a folder, which is no reason not to merge.
	if held, err := folder.TryLock(); !held && err == nil {
		return nil, fmt.Errorf("another run is writing to %s; give each its own --out", dir)
	}
	return func() { _ = folder.Unlock() }, nil
}

var shardFlag = regexp.MustCompile(` --shard[= ]'?\d+/\d+'?`)

// mergeRuns returns all of the merged report but its results.
func mergeRuns(shards []shard) *Report {
	merged := &Report{Subject: shards[0].Subject, Run: shards[0].Run, Contracts: shards[0].Contracts}
	run := &merged.Run
	run.Filter.Shard, run.Command = "", shardFlag.ReplaceAllString(run.Command, "")
	run.Clusters, merged.Subject.Access = nil, nil
	var ended time.Time
	var faults []string
	for _, s := range shards {
		if s.Run.StartedAt.Before(run.StartedAt) {
			run.StartedAt = s.Run.StartedAt
		}
		if end := s.Run.StartedAt.Add(time.Duration(s.Run.DurationSeconds * float64(time.Second))); end.After(ended) {
			ended = end
		}
		if s.Run.Error != "" {
			faults = append(faults, fmt.Sprintf("shard %s: %s", s.Run.Filter.Shard, s.Run.Error))
		}
		run.KubernetesVersion = cmp.Or(run.KubernetesVersion, s.Run.KubernetesVersion)
		run.Clusters = union(run.Clusters, s.Run.Clusters)
		run.Warnings = union(run.Warnings, s.Run.Warnings)
		merged.Subject.Remarks = union(merged.Subject.Remarks, s.Subject.Remarks)
		merged.Subject.Access = mergeAccess(merged.Subject.Access, s.Subject.Access)
	}
	run.DurationSeconds, run.Error = ended.Sub(run.StartedAt).Round(time.Millisecond).Seconds(), strings.Join(faults, "\n")
	return merged
}

func mergeAccess(all, more []Access) []Access {
	for _, access := range more {
		i := slices.IndexFunc(all, func(known Access) bool { return known.Process == access.Process })
		if i < 0 {
			i, all = len(all), append(all, Access{Process: access.Process, ServiceAccount: access.ServiceAccount})
		}
		all[i].Forbidden = union(all[i].Forbidden, access.Forbidden)
		slices.Sort(all[i].Forbidden)
		all[i].OtherWrites = union(all[i].OtherWrites, access.OtherWrites)
		slices.Sort(all[i].OtherWrites)
	}
	return all
}

// carryEvidence copies the cell's folder. When only report.json was kept, the result no longer names one.
func (r Result) carryEvidence(from, to string) (Result, error) {
	if r.Evidence == "" {
		return r, nil
	}
	if !fs.ValidPath(r.Evidence) || !strings.HasPrefix(r.Evidence, CellsDir+"/") {
		return r, fmt.Errorf("cell %q: %q is not a folder under %s", r.ID, r.Evidence, CellsDir)
	}
	// A root keeps a link from bringing in a file from elsewhere.
	root, err := os.OpenRoot(from)
	if err != nil {
		return r, err
	}
	defer root.Close() //nolint:errcheck // It was only read.
	if _, err := root.Stat(r.Evidence); errors.Is(err, fs.ErrNotExist) {
		r.Evidence = ""
		return r, nil
	}
	return r, fs.WalkDir(root.FS(), r.Evidence, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is not a regular file", name)
		}
		content, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		return owned.Folder(to).Write(name, content)
	})
}
