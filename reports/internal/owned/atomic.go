package owned

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
)

// unfinished matches the name of the file that WriteAtomically leaves when it is killed.
var unfinished = regexp.MustCompile(`^\.writing-\d+$`)

// WriteAtomically leaves either the old file or the whole new one.
func WriteAtomically(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".writing-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
