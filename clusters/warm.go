package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/clusters/internal/binaries"
)

// Warm is Envtest, except that it lends out the control planes that Serve keeps running, each to one borrower at a time.
// They have no API server settings, so a Warm that has any borrows none.
type Warm struct{ Envtest }

// The server holds serverLock. Each control plane has a folder in planesDir.
const (
	serverLock  = "server.lock"
	warmProcess = "pid"
	planesDir   = "planes"
)

func (w Warm) files() (func(name string) string, error) {
	dir, err := binaries.CacheDir("warm-" + cmp.Or(w.Version, "default"))
	return func(name string) string { return filepath.Join(dir, name) }, err
}

// Planes returns how many warm control planes are ready.
func (w Warm) Planes() int { return len(w.planes()) }

func (w Warm) planes() (dirs []string) {
	file, err := w.files()
	if err != nil || len(w.APIServer.flags()) > 0 {
		return nil
	}
	entries, _ := os.ReadDir(file(planesDir))
	if len(entries) == 0 {
		return nil
	}
	lock := flock.New(file(serverLock))
	if free, err := lock.TryRLock(); errors.Join(err, lock.Unlock()) != nil || free {
		return nil
	}
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(file(planesDir), entry.Name()))
	}
	return dirs
}

// Serve keeps a number of control planes running until the context ends, and replaces each that is not left clean.
func (w Warm) Serve(ctx context.Context, planes int) error {
	if len(w.APIServer.flags()) > 0 {
		return errors.New("a warm control plane takes no API server settings, since any run may borrow it")
	}
	file, err := w.files()
	if err != nil {
		return err
	}
	lock := flock.New(file(serverLock))
	if held, err := lock.TryLock(); !held {
		return cmp.Or(err, errors.New("a warm control plane is already running"))
	}
	defer func() { _ = lock.Unlock() }()
	staged := file("staged")
	forget := func() error { return errors.Join(os.RemoveAll(file(planesDir)), os.RemoveAll(staged)) }
	if err := errors.Join(forget(), os.WriteFile(file(warmProcess), []byte(strconv.Itoa(os.Getpid())), 0o600)); err != nil {
		return err
	}
	w.Early = false
	made, err := CreateAll(ctx, w.Envtest, slices.Repeat([]string{"warm"}, planes)...)
	for i, cluster := range made {
		err = errors.Join(err, publish(ctx, filepath.Join(staged, strconv.Itoa(i+1)), cluster))
	}
	if err == nil {
		err = os.Rename(staged, file(planesDir))
	}
	if err != nil {
		return errors.Join(err, forget(), DeleteAll(made...))
	}
	// The loss of one plane does not end the others, which may be in use.
	var keepers errgroup.Group
	for i, cluster := range made {
		keepers.Go(func() error { return w.keepClean(ctx, filepath.Join(file(planesDir), strconv.Itoa(i+1)), cluster) })
	}
	return errors.Join(keepers.Wait(), forget())
}

// Stop ends the warm control planes, and reports whether there were any.
func (w Warm) Stop(ctx context.Context) (bool, error) {
	file, err := w.files()
	if err != nil {
		return false, err
	}
	lock := flock.New(file(serverLock))
	defer func() { _ = lock.Unlock() }()
	if free, err := lock.TryRLock(); free || err != nil {
		return false, err
	}
	// Whoever holds the lock wrote this, so the process is the server and no later one with its number.
	text, err := os.ReadFile(file(warmProcess))
	pid, badNumber := strconv.Atoi(string(text))
	if err = cmp.Or(err, badNumber); err == nil {
		err = syscall.Kill(pid, syscall.SIGTERM)
	}
	if err == nil {
		_, err = lock.TryRLockContext(ctx, 20*time.Millisecond)
	}
	return true, err
}

// Create lends out a warm control plane that is free and clean, and otherwise starts one.
func (w Warm) Create(ctx context.Context, name string) (*Cluster, error) {
	for _, dir := range w.planes() {
		if cluster, err := w.borrow(ctx, dir); cluster != nil {
			cluster.Name = name
			return cluster, nil
		} else if err != nil {
			w.say("Not using the warm control plane: %v.", err)
		}
	}
	return w.Envtest.Create(ctx, name)
}

func (w Warm) say(format string, arguments ...any) {
	if w.Progress != nil {
		_, _ = fmt.Fprintf(w.Progress, format+"\n", arguments...)
	}
}
