package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// isolate leaves only the given sources, and an empty cache.
func isolate(t *testing.T, sources string) *WithT {
	t.Setenv(assetsVariable, "")
	t.Setenv(cacheVariable, t.TempDir())
	t.Setenv(sourcesVariable, sources)
	return NewWithT(t)
}

// serveRelease stands in for the release index and its archive, and counts downloads.
func serveRelease(t *testing.T, corrupt bool) *int {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, name := range []string{"controller-tools/envtest/etcd", "controller-tools/envtest/kube-apiserver", "../escape"} {
		_ = files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(name))})
		_, _ = files.Write([]byte(name))
	}
	_, _ = files.Close(), zipped.Close()
	sum, downloads := sha512.Sum512(archive.Bytes()), new(int)
	if corrupt {
		archive.WriteString("x")
	}
	var server *httptest.Server
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/archive" {
			*downloads++
			_, _ = w.Write(archive.Bytes())
			return
		}
		_, _ = fmt.Fprintf(w, "releases: {%[1]s: {envtest-%[1]s-%s-%s.tar.gz: {hash: '%x', selfLink: '%s/archive'}}}", "v"+pins[defaultMinor].release, runtime.GOOS, runtime.GOARCH, sum, server.URL)
	}))
	original := envtest.DefaultBinaryAssetsIndexURL
	envtest.DefaultBinaryAssetsIndexURL = server.URL
	t.Cleanup(func() { envtest.DefaultBinaryAssetsIndexURL = original; server.Close() })
	return downloads
}

func TestReleaseIsDownloadedOnceWhenCondaIsMissing(t *testing.T) {
	g, downloads := isolate(t, "cache,conda,release"), serveRelease(t, false)
	t.Setenv("PATH", t.TempDir())
	for _, program := range []string{Etcd, APIServer} {
		path, err := Find(t.Context(), program, "", io.Discard)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.ReadFile(path)).To(BeEquivalentTo("controller-tools/envtest/" + program))
	}
	g.Expect(*downloads).To(Equal(1))
}

func TestCorruptReleaseInstallsNothing(t *testing.T) {
	g := isolate(t, "cache,release")
	serveRelease(t, true)
	g.Expect(Find(t.Context(), Etcd, "", io.Discard)).Error().To(MatchError(ContainSubstring("does not have the checksum")))
	g.Expect(filepath.Glob(os.Getenv(cacheVariable) + "/*/*")).To(ConsistOf(HaveSuffix("/lock")))
}

func TestAssetsComeFirstAndMustBeRight(t *testing.T) {
	g, assets := isolate(t, "assets,cache"), t.TempDir()
	t.Setenv(assetsVariable, assets)
	g.Expect(os.WriteFile(filepath.Join(assets, Etcd), nil, 0o700)).To(Succeed())
	g.Expect(Find(t.Context(), Etcd, "", io.Discard)).To(Equal(filepath.Join(assets, Etcd)))
	g.Expect(Find(t.Context(), APIServer, "", io.Discard)).Error().To(MatchError(ContainSubstring("has no executable kube-apiserver")))
}

func TestSourcesSetting(t *testing.T) {
	g := isolate(t, "cache")
	g.Expect(Find(t.Context(), Etcd, "", io.Discard)).Error().To(MatchError(ContainSubstring("found no etcd in cache")))
	t.Setenv(sourcesVariable, "cache,apt")
	g.Expect(Find(t.Context(), Etcd, "", io.Discard)).Error().To(MatchError(ContainSubstring(`names "apt"`)))
}
