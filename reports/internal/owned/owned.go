// Package owned writes files without harming those that someone else wrote.
package owned

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Manifest lists the files that Sync wrote in a folder, each with its digest.
const Manifest = ".fleetproof-site"

// Sync makes dir hold files, by slash-separated path, and removes those of an earlier Sync that
// are no longer wanted. It changes nothing if that would harm a file that it did not write,
// or that has been edited since.
func Sync(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // A site is for publishing.
		return err
	}
	// A root keeps a link, or a path in the manifest, from leading out of the folder.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(sync(root, files), root.Close())
}

func sync(root *os.Root, files map[string][]byte) error {
	earlier, err := root.ReadFile(Manifest)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ours, stale := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(earlier)) {
		if digest, name, listed := strings.Cut(strings.TrimSpace(line), "  "); listed {
			ours[digest+"  "+name+"\n"], stale[name] = true, true
		}
	}
	names, manifest := slices.Sorted(maps.Keys(files)), []byte{}
	for _, name := range names {
		delete(stale, name)
		line := entry(name, files[name])
		// A file that already holds what is wanted loses nothing, so a site whose manifest was left behind can be rebuilt.
		ours[line], manifest = true, append(manifest, line...)
	}
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(stale))) {
		if err := check(root, name, ours); err != nil {
			return err
		}
	}
	// Until the end the manifest owns both versions of each file, so that an interrupted Sync can be run again.
	if err := write(root, Manifest, slices.Concat(manifest, earlier)); err != nil {
		return err
	}
	for name := range stale {
		if err := remove(root, name); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := write(root, name, files[name]); err != nil {
			return err
		}
	}
	return write(root, Manifest, manifest)
}

func entry(name string, content []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name)
}

func check(root *os.Root, name string, ours map[string]bool) error {
	where := filepath.Join(root.Name(), name)
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", where, err)
	}
	if info.Mode().IsRegular() {
		if content, err := root.ReadFile(name); err != nil || ours[entry(name, content)] {
			return err
		}
	}
	return refusal(where)
}

func refusal(where string) error {
	return fmt.Errorf("%s was not written by fleetproof, or has been edited; move it, or choose another output folder", where)
}

func write(root *os.Root, name string, content []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return WriteAtomically(filepath.Join(root.Name(), name), content)
}

// remove also takes away the folders that it leaves empty.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	prune(root, path.Dir(name))
	return nil
}

func prune(root *os.Root, dir string) {
	if info, err := root.Lstat(dir); dir != "." && err == nil && info.IsDir() && root.Remove(dir) == nil {
		prune(root, path.Dir(dir))
	}
}
