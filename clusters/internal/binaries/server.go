package binaries

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// serversURL is where Kubernetes publishes its programs. Tests replace it.
var serversURL = "https://dl.k8s.io/release"

// downloadServer takes one of Kubernetes' own builds, which exist for every patch release.
func downloadServer(ctx context.Context, dir, program, version string) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("no envtest archive has %s %s, and Kubernetes publishes it for Linux only", program, version)
	}
	url := fmt.Sprintf("%s/v%s/bin/linux/%s/%s", serversURL, version, runtime.GOARCH, program)
	published, err := download(ctx, url+".sha256")
	if err != nil {
		return err
	}
	content, err := download(ctx, url)
	if err != nil {
		return err
	}
	if sum := sha256.Sum256(content); hex.EncodeToString(sum[:]) != strings.TrimSpace(string(published)) {
		return errors.New(url + " does not have the checksum that is published beside it")
	}
	return writeProgram(dir, program, content)
}

func writeProgram(dir, program string, content []byte) error {
	bin := filepath.Join(dir, "bin")
	if err := os.MkdirAll(bin, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(bin, program), content, 0o750) //nolint:gosec // It has to be executable.
}
