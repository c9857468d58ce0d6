// Package binaries finds or installs the programs of a Kubernetes control plane.
package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetproof/fleetproof/internal/process"
)

// The programs that Find knows.
const (
	APIServer         = "kube-apiserver"
	Etcd              = "etcd"
	ControllerManager = "kube-controller-manager"
)

const (
	assetsVariable  = "KUBEBUILDER_ASSETS"
	sourcesVariable = "FLEETPROOF_BINARY_SOURCES"
	cacheVariable   = "FLEETPROOF_CACHE"
)

var allSources = []string{"assets", "cache", "conda", "release", "modules"}

// installer puts the named program, and maybe others, in dir/bin.
type installer func(ctx context.Context, dir, program string, version pin) error

var installers = map[string]installer{"conda": fromConda, "release": fromRelease, "modules": fromModules}

// Find returns the path of a program, from the first source that has it.
// A version that is asked for is never taken from KUBEBUILDER_ASSETS, whose own is unknown.
func Find(ctx context.Context, program, version string, progress io.Writer) (string, error) {
	sources, err := enabledSources()
	pinned, versionErr := pinFor(version)
	if err = errors.Join(err, versionErr); err != nil {
		return "", err
	}
	if assets := os.Getenv(assetsVariable); assets != "" && version == "" && slices.Contains(sources, "assets") {
		path, err := filepath.Abs(filepath.Join(assets, program))
		if err == nil && isExecutable(path) {
			return path, nil
		}
		// envtest's own archives lack the controller manager, so only its absence is no mistake.
		if program != ControllerManager {
			return "", fmt.Errorf("%s is %s, which has no executable %s; correct it or unset it", assetsVariable, assets, program)
		}
	}
	cache, err := CacheDir(pinned.folder())
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, program)
	cached := func() bool { return slices.Contains(sources, "cache") && isExecutable(path) }
	if cached() {
		return path, nil
	}
	lock := flock.New(filepath.Join(cache, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock the binary cache: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	if cached() {
		return path, nil
	}
	faults := []error{fmt.Errorf("found no %s in %s; set %s to a folder that has it", program, strings.Join(sources, ", "), assetsVariable)}
	for _, source := range sources {
		if installers[source] == nil {
			continue
		}
		_, _ = fmt.Fprintf(progress, "Installing %s from source %q into %s\n", program, source, cache)
		err := install(ctx, installers[source], cache, program, pinned)
		if err == nil || ctx.Err() != nil {
			return path, err
		}
		_, _ = fmt.Fprintf(progress, "  %v\n", err)
		faults = append(faults, fmt.Errorf("%s: %w", source, err))
	}
	return "", errors.Join(faults...)
}

func enabledSources() ([]string, error) {
	setting := os.Getenv(sourcesVariable)
	if setting == "" {
		return allSources, nil
	}
	chosen := strings.FieldsFunc(setting, func(r rune) bool { return r == ',' || r == ' ' })
	for _, source := range chosen {
		if !slices.Contains(allSources, source) {
			return nil, fmt.Errorf("%s names %q; the sources are %s", sourcesVariable, source, strings.Join(allSources, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(allSources), func(source string) bool { return !slices.Contains(chosen, source) }), nil
}

// CacheDir returns a folder in fleetproof's cache, which it makes if need be.
func CacheDir(name string) (string, error) {
	root := os.Getenv(cacheVariable)
	if root == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set %s", err, cacheVariable)
		}
		root = filepath.Join(userCache, "fleetproof")
	}
	dir, err := filepath.Abs(filepath.Join(root, name))
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o750)
}

// install stages inside the cache, so that a rename is all that another run can see.
func install(ctx context.Context, from installer, cache, program string, version pin) error {
	stage := filepath.Join(cache, "stage")
	if err := errors.Join(os.RemoveAll(stage), os.Mkdir(stage, 0o750)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	if err := from(ctx, stage, program, version); err != nil {
		return err
	}
	if !isExecutable(filepath.Join(stage, "bin", program)) {
		return fmt.Errorf("it has no %s", program)
	}
	for _, name := range []string{Etcd, ControllerManager, APIServer} {
		staged, target := filepath.Join(stage, "bin", name), filepath.Join(cache, name)
		if isExecutable(staged) && (name == program || !isExecutable(target)) {
			if err := os.Rename(staged, target); err != nil {
				return err
			}
		}
	}
	return nil
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// run returns a command's standard output, or an error that holds what it printed.
func run(ctx context.Context, dir string, env []string, name string, arguments ...string) ([]byte, error) {
	var output bytes.Buffer
	err := process.Run(ctx, process.Command{Arguments: append([]string{name}, arguments...), Dir: dir, Env: append(os.Environ(), env...), Stdout: &output})
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", name, arguments[0], err, output.Bytes())
	}
	return output.Bytes(), nil
}
