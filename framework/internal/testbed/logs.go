package testbed

import (
	"errors"
	"path"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/reports"
)

// LogsDir is the folder, beside the report, for the logs of clusters on which something went wrong.
const LogsDir = reports.CellsDir + "/_clusters"

// saveStartLogs keeps a scrubbed copy of any logs that came with a backend's error.
func saveStartLogs(run *plan.Plan, err error) error {
	var failure *clusters.StartError
	if run.Out == "" || !errors.As(err, &failure) {
		return nil
	}
	files, clean := map[string][]byte{}, run.Scrubber.Replacer()
	for name, text := range failure.Logs {
		files[name] = []byte(clean(string(text)))
	}
	return reports.SaveFiles(run.Out, path.Join(LogsDir, failure.Cluster), files)
}
