package suites

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"github.com/fleetproof/fleetproof/matrix"
)

// Command is the CLI's form of the request, whichever door it came through: for one cell, or with "" for all.
func (r Request) Command(cell string) string {
	words := []string{"fleetproof", "verify"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	set := func(flag string, on bool) {
		if on {
			words = append(words, flag)
		}
	}
	add("--subject", portable(cmp.Or(r.Subject, DefaultSubject))...)
	add("--crds", portable(r.CRDs)...)
	add("--matrix", portable(r.Matrices...)...)
	if r.Backend != DefaultBackend {
		add("--backend", r.Backend)
	}
	add("--topology", portable(r.Topology)...)
	add("--node-image", r.NodeImage)
	add("--kubernetes-version", r.KubernetesVersion)
	add("--scenario", portable(r.Filter.Scenarios...)...)
	if r.MaxClusters != nil {
		add("--max-clusters", strconv.Itoa(*r.MaxClusters))
	}
	set("--thorough", r.Thorough)
	set("--upgrade", r.Upgrade)
	add("--cell", cell)
	if cell == "" {
		add("--contract", r.Filter.Contracts...)
		add("--label-filter", r.Filter.Label)
		add("--cell", r.Filter.Cells...)
		add("--shard", r.Filter.Shard)
		set("--faults", r.Faults)
		set("--refusals", r.Refusals)
		set("--slow", r.Slow)
		set("--require-complete", r.RequireComplete)
		if r.Repeat > 1 {
			add("--repeat", strconv.Itoa(r.Repeat))
		}
		if r.Shuffle != 0 {
			add("--shuffle", strconv.FormatUint(r.Shuffle, 10))
		}
	}
	return shellescape.QuoteCommand(words)
}

// portable returns paths from the working directory, so that a report does not say where on a machine it was made.
func portable(paths ...string) (relative []string) {
	here, _ := os.Getwd()
	for _, path := range paths {
		if from, err := filepath.Rel(here, path); err == nil && filepath.IsAbs(path) {
			path = from
		}
		relative = append(relative, path)
	}
	return relative
}

// readFile gives the file a portable name.
func readFile(path string) (matrix.File, error) {
	file, err := matrix.ReadFile(path)
	file.Name = portable(path)[0]
	return file, err
}
