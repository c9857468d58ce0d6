package suites

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// outLocks holds the lock on each output folder that this process is using.
var outLocks sync.Map

// lockOut keeps other processes from writing a run to a folder, as each would take the other's results for its own.
// The lock lasts until unlockOut or the end of the process.
func lockOut(dir string) (err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		err = os.MkdirAll(dir, 0o755) //nolint:gosec // Reports are for publishing.
	}
	if err != nil {
		return err
	}
	stored, _ := outLocks.LoadOrStore(dir, flock.New(dir, flock.SetFlag(os.O_RDONLY)))
	lock := stored.(*flock.Flock)
	// An error means a file system that cannot lock a folder, which is no reason not to run.
	if held, err := lock.TryLock(); !held && err == nil {
		return fmt.Errorf("another run is writing to %s; give each its own --out", portable(dir)[0])
	}
	return nil
}

func unlockOut(dir string) {
	dir, _ = filepath.Abs(dir)
	if lock, held := outLocks.LoadAndDelete(dir); held {
		_ = lock.(*flock.Flock).Unlock()
	}
}
