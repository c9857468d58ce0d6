package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

// fromRelease takes the official envtest archive. envtest can download it too,
// but only as part of starting a whole Environment.
func fromRelease(ctx context.Context, dir, program string, version pin) error {
	if program == ControllerManager {
		return errors.New("envtest releases do not include it")
	}
	text, err := download(ctx, envtest.DefaultBinaryAssetsIndexURL)
	if err != nil {
		return err
	}
	var index struct {
		Releases map[string]map[string]struct {
			Hash     string `json:"hash"`
			SelfLink string `json:"selfLink"`
		} `json:"releases"`
	}
	if err := yaml.Unmarshal(text, &index); err != nil {
		return fmt.Errorf("read the release index: %w", err)
	}
	releaseVersion := "v" + version.release
	name := fmt.Sprintf("envtest-%s-%s-%s.tar.gz", releaseVersion, runtime.GOOS, runtime.GOARCH)
	release, listed := index.Releases[releaseVersion][name]
	if !listed {
		return fmt.Errorf("the release index has no %s", name)
	}
	archive, err := download(ctx, release.SelfLink)
	if err != nil {
		return err
	}
	if sum := sha512.Sum512(archive); hex.EncodeToString(sum[:]) != release.Hash {
		return fmt.Errorf("%s does not have the checksum that the release index gives", name)
	}
	return unpack(archive, filepath.Join(dir, "bin"))
}

func download(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("get %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

func unpack(archive []byte, dir string) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err = errors.Join(err, os.Mkdir(dir, 0o750)); err != nil {
		return err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if name := path.Base(header.Name); header.Typeflag == tar.TypeReg && (name == APIServer || name == Etcd) {
			content, err := io.ReadAll(files)
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o750); err != nil { //nolint:gosec // It has to be executable.
				return err
			}
		}
	}
}
