package evidence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/reports"
)

// SaveClusterLogs has a backend export a cluster's logs, and keeps a scrubbed copy of them in dir, which is relative to the output folder.
func SaveClusterLogs(export func(dir string) error, out, dir string, known *scrub.Scrubber) error {
	scratch, err := os.MkdirTemp("", "fleetproof-logs-")
	if err != nil {
		return err
	}
	// An export that fails half way has still saved something.
	exportErr, clean := export(scratch), known.Replacer()
	err = fs.WalkDir(os.DirFS(scratch), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(scratch, name))
		if err != nil {
			return err
		}
		return reports.SaveFiles(out, dir, map[string][]byte{name: []byte(clean(string(text)))})
	})
	return errors.Join(exportErr, err, os.RemoveAll(scratch))
}
