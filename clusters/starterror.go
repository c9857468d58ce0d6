package clusters

import (
	"io/fs"
	"os"
)

// StartError is the failure of a cluster to start. The cluster has been deleted.
type StartError struct {
	// Cluster is its name in the topology.
	Cluster string
	// Logs holds what could be saved of its logs, by each file's path. They may have secrets in them.
	Logs map[string][]byte
	Err  error
}

func (e *StartError) Error() string { return e.Err.Error() }

func (e *StartError) Unwrap() error { return e.Err }

// readLogs returns as much as it can get. A node that never started has none, and that is not the error to report.
func readLogs(export func(dir string) error) map[string][]byte {
	dir, err := os.MkdirTemp("", "fleetproof-logs-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(dir) }()
	_ = export(dir)
	logs, folder := map[string][]byte{}, os.DirFS(dir)
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			logs[name], _ = fs.ReadFile(folder, name)
		}
		return nil
	})
	return logs
}
