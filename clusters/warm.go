package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/clusters/internal/binaries"
)

// Warm is Envtest, except that it lends out a control plane that Serve keeps running, to one borrower at a time.
type Warm struct{ Envtest }

// The files of a warm control plane. Its server holds serverLock, and a borrower holds borrowLock.
// The file soiled stays behind when a borrower did not live to clean up.
const (
	serverLock     = "server.lock"
	borrowLock     = "borrow.lock"
	warmKubeconfig = "kubeconfig"
	warmProcess    = "pid"
	soiled         = "soiled"
)

func (w Warm) files() (func(name string) string, error) {
	dir, err := binaries.CacheDir("warm-" + cmp.Or(w.Version, "default"))
	return func(name string) string { return filepath.Join(dir, name) }, err
}

// Serving reports whether a warm control plane is ready.
func (w Warm) Serving() bool {
	file, err := w.files()
	if err != nil {
		return false
	}
	if _, err := os.Stat(file(warmKubeconfig)); err != nil {
		return false
	}
	lock := flock.New(file(serverLock))
	free, err := lock.TryRLock()
	return errors.Join(err, lock.Unlock()) == nil && !free
}

// Serve keeps a control plane running until the context ends.
func (w Warm) Serve(ctx context.Context) error {
	file, err := w.files()
	if err != nil {
		return err
	}
	lock := flock.New(file(serverLock))
	if held, err := lock.TryLock(); !held {
		return cmp.Or(err, errors.New("a warm control plane is already running"))
	}
	defer func() { _ = lock.Unlock() }()
	forget := func() error { return errors.Join(os.RemoveAll(file(warmKubeconfig)), os.RemoveAll(file(soiled))) }
	if err := errors.Join(forget(), os.WriteFile(file(warmProcess), []byte(strconv.Itoa(os.Getpid())), 0o600)); err != nil {
		return err
	}
	cluster, err := w.Envtest.Create(ctx, "warm")
	if err != nil {
		return err
	}
	if err = errors.Join(cluster.AwaitReady(ctx), WriteKubeconfig(file("staged"), "warm", cluster.Config)); err == nil {
		err = os.Rename(file("staged"), file(warmKubeconfig))
	}
	if err == nil {
		<-ctx.Done()
	}
	return errors.Join(err, forget(), cluster.Delete())
}

// Stop ends the warm control plane, and reports whether there was one.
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

// Create lends out the warm control plane if it is free and clean, and otherwise starts one.
func (w Warm) Create(ctx context.Context, name string) (*Cluster, error) {
	file, err := w.files()
	if err != nil || !w.Serving() {
		return w.Envtest.Create(ctx, name)
	}
	lock := flock.New(file(borrowLock))
	if held, _ := lock.TryLock(); !held {
		return w.Envtest.Create(ctx, name)
	}
	config, err := clientcmd.BuildConfigFromFlags("", file(warmKubeconfig))
	if _, absent := os.Stat(file(soiled)); err == nil && absent == nil {
		err = errors.New("an earlier run left objects on it")
	}
	if err == nil {
		config.QPS = -1
		err = errors.Join(reach(ctx, config), os.WriteFile(file(soiled), nil, 0o600))
	}
	if err != nil {
		if w.Progress != nil {
			_, _ = fmt.Fprintf(w.Progress, "Not using the warm control plane: %v. Run fleetproof down and fleetproof up for a new one.\n", err)
		}
		_ = lock.Unlock()
		return w.Envtest.Create(ctx, name)
	}
	cluster := &Cluster{Name: name, Config: config, Borrowed: true, ControllerManager: w.controllerManager}
	cluster.Delete = func() error {
		if cluster.Soiled {
			return lock.Unlock()
		}
		return errors.Join(os.RemoveAll(file(soiled)), lock.Unlock())
	}
	return cluster, nil
}
