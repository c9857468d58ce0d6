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
	"maps"
	"net/http"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

// fromRelease takes official builds: the envtest archive where there is one, and otherwise Kubernetes' own.
// envtest can download its archive too, but only as part of starting a whole Environment.
func fromRelease(ctx context.Context, dir, program string, version pin) error {
	if program == ControllerManager {
		return downloadServer(ctx, dir, program, version.kubernetes)
	}
	archives, err := listArchives(ctx)
	if err != nil {
		return err
	}
	if exact, listed := archives[version.release]; listed {
		return exact.install(ctx, dir, APIServer, Etcd)
	}
	if program == APIServer {
		return downloadServer(ctx, dir, program, version.kubernetes)
	}
	// Kubernetes publishes no etcd, and one serves many of its releases.
	candidates := slices.SortedFunc(maps.Keys(archives), compareVersions)
	if len(candidates) == 0 {
		return fmt.Errorf("the release index has no archive for %s-%s", runtime.GOOS, runtime.GOARCH)
	}
	next, _ := slices.BinarySearchFunc(candidates, version.release, compareVersions)
	return archives[candidates[max(next-1, 0)]].install(ctx, dir, Etcd)
}

// archive is an entry of envtest's release index.
type archive struct {
	Hash     string `json:"hash"`
	SelfLink string `json:"selfLink"`
}

// listArchives returns this platform's archives of stable releases, by versions such as 1.33.0.
func listArchives(ctx context.Context) (map[string]archive, error) {
	text, err := download(ctx, envtest.DefaultBinaryAssetsIndexURL)
	if err != nil {
		return nil, err
	}
	var index struct {
		Releases map[string]map[string]archive `json:"releases"`
	}
	if err := yaml.Unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("read the release index: %w", err)
	}
	archives := map[string]archive{}
	for tag, platforms := range index.Releases {
		found, listed := platforms[fmt.Sprintf("envtest-%s-%s-%s.tar.gz", tag, runtime.GOOS, runtime.GOARCH)]
		if version := strings.TrimPrefix(tag, "v"); listed && versionPattern.MatchString(version) {
			archives[version] = found
		}
	}
	return archives, nil
}

func (a archive) install(ctx context.Context, dir string, programs ...string) error {
	content, err := download(ctx, a.SelfLink)
	if err != nil {
		return err
	}
	if sum := sha512.Sum512(content); hex.EncodeToString(sum[:]) != a.Hash {
		return fmt.Errorf("%s does not have the checksum that the release index gives", a.SelfLink)
	}
	return unpack(content, dir, programs)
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

func unpack(zipped []byte, dir string, programs []string) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if name := path.Base(header.Name); header.Typeflag == tar.TypeReg && slices.Contains(programs, name) {
			content, err := io.ReadAll(files)
			if err != nil {
				return err
			}
			if err := writeProgram(dir, name, content); err != nil {
				return err
			}
		}
	}
}
