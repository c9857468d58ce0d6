package evidence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetproof/fleetproof/framework/internal/scrub"
)

// SaveClusterLogs has a backend export a cluster's logs, and keeps a scrubbed copy of them in dir.
func SaveClusterLogs(export func(dir string) error, dir string, known scrub.Scrubber) error {
	scratch, err := os.MkdirTemp("", "fleetproof-logs-")
	if err != nil {
		return err
	}
	// An export that fails half way has still saved something.
	exportErr, clean := export(scratch), known.Replacer()
	err = fs.WalkDir(os.DirFS(scratch), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, name), 0o755) //nolint:gosec // Reports are for publishing.
		case !entry.Type().IsRegular():
			return nil
		}
		text, err := os.ReadFile(filepath.Join(scratch, name))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), []byte(clean(string(text))), 0o644) //nolint:gosec // Reports are for publishing.
	})
	return errors.Join(exportErr, err, os.RemoveAll(scratch))
}
