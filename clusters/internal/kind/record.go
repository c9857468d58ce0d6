package kind

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/fleetproof/fleetproof/clusters/internal/binaries"
)

const lockSuffix = ".lock"

// Record is written before a cluster is made, and locked while its maker lives. Nodes outlive a
// process that is killed, so a later run deletes each cluster whose record nobody holds.
type Record struct {
	// Kubeconfig is the cluster's own file.
	Kubeconfig string

	dir  string
	lock *flock.Flock
}

func recordOf(root, name string) *Record {
	dir := filepath.Join(root, name)
	return &Record{Kubeconfig: filepath.Join(dir, "kubeconfig"), dir: dir, lock: flock.New(dir + lockSuffix)}
}

// registry runs a change to the records under one lock, so that a sweep never meets one that is half made.
func registry(change func(root string) error) error {
	root, err := binaries.CacheDir("kind")
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(root, ".registry"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(change(root), lock.Unlock())
}

// NewRecord notes that this process is about to make a cluster.
func NewRecord(name string) (record *Record, err error) {
	err = registry(func(root string) error {
		record = recordOf(root, name)
		if held, err := record.lock.TryLock(); !held {
			return errors.Join(err, fmt.Errorf("another run is making a kind cluster named %s; choose another name", name))
		}
		return os.MkdirAll(record.dir, 0o700)
	})
	return record, err
}

// Scratch returns the path of a file that goes with the record.
func (r *Record) Scratch(name string) string { return filepath.Join(r.dir, name) }

// Keep gives the cluster up to the user. Its kubeconfig stays.
func (r *Record) Keep() error { return errors.Join(os.RemoveAll(r.lock.Path()), r.lock.Unlock()) }

// Remove forgets the cluster.
func (r *Record) Remove() error { return errors.Join(os.RemoveAll(r.dir), r.Keep()) }

// SweepAbandoned deletes the clusters of runs that were killed.
func SweepAbandoned(engine Engine, say func(format string, arguments ...any)) error {
	return registry(func(root string) error {
		entries, err := os.ReadDir(root)
		for _, entry := range entries {
			name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
			if !isLock {
				continue
			}
			record := recordOf(root, name)
			if abandoned, _ := record.lock.TryLock(); abandoned {
				say("Deleting kind cluster %s, which a killed run left", name)
				if err := engine.Delete(name, record.Kubeconfig); err != nil {
					return errors.Join(fmt.Errorf("delete kind cluster %s: %w", name, err), record.lock.Unlock())
				}
				err = errors.Join(err, record.Remove())
			}
		}
		return err
	})
}
