package owned

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Marker is the file that lists what fleetproof wrote in a Folder, a digest and a quoted path to a line.
// The Makefile reads it too.
const Marker = ".fleetproof"

const markerHeader = "# fleetproof wrote these files, and replaces or removes no others.\n"

// Folder is a directory that is filled one file at a time, by any number of processes at once.
// Names in it are slash-separated. A file is ours while the marker lists it with its content,
// and no link leads to it.
type Folder string

// Path is where a name lies.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Marked reports whether there is a marker, and whether that is a list. Earlier releases left it empty.
func (f Folder) Marked() (marked, listed bool, err error) {
	info, err := os.Lstat(f.Path(Marker))
	if errors.Is(err, fs.ErrNotExist) {
		return false, false, nil
	} else if err != nil {
		return false, false, err
	}
	if !info.Mode().IsRegular() {
		return false, false, refusal(f.Path(Marker))
	}
	return true, info.Size() > 0, nil
}

// Claim lists a file as ours for as long as it has this content.
func (f Folder) Claim(name string, content []byte) error {
	_, listed, err := f.Marked()
	if err != nil {
		return err
	}
	line := markerLine(name, content)
	if !listed {
		line = markerHeader + line
	}
	// A line is appended in one write, so processes need no lock.
	marker, err := os.OpenFile(f.Path(Marker), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644) //nolint:gosec // Reports are for publishing.
	if err != nil {
		return err
	}
	_, err = marker.WriteString(line + "\n")
	return errors.Join(err, marker.Close())
}

// markerLine starts with a newline, so that it does not run on from a line that a full disk cut short.
func markerLine(name string, content []byte) string {
	return fmt.Sprintf("\n%x  %q", sha256.Sum256(content), name)
}

// Write creates a file, or replaces one of ours.
func (f Folder) Write(name string, content []byte) error {
	if name = path.Clean(name); !filepath.IsLocal(name) || name == Marker {
		return fmt.Errorf("%q is no name for a file inside %s", name, f)
	}
	if err := f.checkReplaceable(name); err != nil {
		return err
	}
	if err := os.MkdirAll(f.Path(path.Dir(name)), 0o755); err != nil { //nolint:gosec // Reports are for publishing.
		return err
	}
	// The line goes first, so that a killed run leaves no file that the next one would take for the user's.
	if err := f.Claim(name, content); err != nil {
		return err
	}
	return WriteAtomically(f.Path(name), content)
}

func (f Folder) checkReplaceable(name string) error {
	content, err := f.ReadAny(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// The list is read second, so that it has the line of a file that another process has just replaced.
	list, err := f.list()
	if err == nil && !bytes.Contains(list, []byte(markerLine(name, content))) {
		return refusal(f.Path(name))
	}
	return err
}

// Reader returns a function that reads the files that are ours by now, and refuses any other.
// In a folder without a list it cannot tell, and reads any.
func (f Folder) Reader() (func(name string) ([]byte, error), error) {
	list, err := f.list()
	if err != nil {
		return nil, err
	}
	_, ours := parseMarker(list)
	return func(name string) ([]byte, error) {
		content, err := f.ReadAny(name)
		if err == nil && list != nil && !ours[markerLine(name, content)] {
			return nil, refusal(f.Path(name))
		}
		return content, err
	}, nil
}

// ReadAny returns the content of a regular file, whoever wrote it. It refuses to follow a link.
func (f Folder) ReadAny(name string) ([]byte, error) {
	if err := f.CheckDir(path.Dir(name)); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(f.Path(name)); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, refusal(f.Path(name))
	}
	return os.ReadFile(f.Path(name))
}

// CheckDir refuses a link or a file at dir, or on the way there. That there is nothing is no fault.
func (f Folder) CheckDir(dir string) error {
	if dir == "." || dir == "/" {
		return nil
	}
	if err := f.CheckDir(path.Dir(dir)); err != nil {
		return err
	}
	info, err := os.Lstat(f.Path(dir))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !info.IsDir():
		return refusal(f.Path(dir))
	}
	return err
}

func (f Folder) list() ([]byte, error) {
	if _, listed, err := f.Marked(); err != nil || !listed {
		return nil, err
	}
	list, err := os.ReadFile(f.Path(Marker))
	if err == nil && !bytes.HasPrefix(list, []byte(markerHeader)) {
		return nil, refusal(f.Path(Marker))
	}
	return list, err
}

// Clear removes our files, and the directories that this leaves empty. It then fails if something
// else is at one of their names, or at one of the reserved names, since a later Write would.
func (f Folder) Clear(reserved ...string) error {
	list, err := f.list()
	if err != nil {
		return err
	}
	names, ours := parseMarker(list)
	var faults []error
	// The reserved names go first, so that a Clear that is killed leaves the least to mislead.
	seen, dirs := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Concat(reserved, names) {
		if !seen[name] {
			seen[name], dirs[path.Dir(name)] = true, true
			faults = append(faults, f.removeOurs(name, ours))
		}
	}
	for dir := range dirs {
		f.tidy(dir)
	}
	// The list stays after a refusal, so that the next run refuses as well.
	if faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil }); len(faults) > 0 {
		const maxShown = 5
		return errors.Join(faults[:min(len(faults), maxShown)]...)
	}
	return WriteAtomically(f.Path(Marker), []byte(markerHeader))
}

func parseMarker(list []byte) (names []string, lines map[string]bool) {
	lines = map[string]bool{}
	for line := range strings.SplitSeq(string(list), "\n") {
		_, quoted, _ := strings.Cut(line, "  ")
		if name, err := strconv.Unquote(quoted); err == nil && filepath.IsLocal(name) && name == path.Clean(name) {
			names, lines["\n"+line] = append(names, name), true
		}
	}
	return names, lines
}

func (f Folder) removeOurs(name string, ours map[string]bool) error {
	content, err := f.ReadAny(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	// A machine that loses power can leave a file of ours empty, and an empty file holds nothing to lose.
	case len(content) > 0 && !ours[markerLine(name, content)]:
		return refusal(f.Path(name))
	}
	return os.Remove(f.Path(name))
}

// tidy removes what killed writes left in a directory of ours, and the directory if that empties it.
// What it cannot remove does no harm.
func (f Folder) tidy(dir string) {
	if f.CheckDir(dir) != nil {
		return
	}
	entries, _ := os.ReadDir(f.Path(dir))
	for _, entry := range entries {
		if entry.Type().IsRegular() && unfinished.MatchString(entry.Name()) {
			_ = os.Remove(f.Path(path.Join(dir, entry.Name())))
		}
	}
	for dir != "." && os.Remove(f.Path(dir)) == nil {
		dir = path.Dir(dir)
	}
}
