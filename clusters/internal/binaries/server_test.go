package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// serveOfficial stands in for Kubernetes' downloads, and for an index of envtest archives of the given versions.
// Each program's content says where it is from. Kubernetes 1.33.9 comes with a wrong checksum.
func serveOfficial(t *testing.T, archived ...string) *WithT {
	if runtime.GOOS != "linux" {
		t.Skip("Kubernetes publishes its servers for Linux only")
	}
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	index := "releases:\n"
	for _, version := range archived {
		var archive bytes.Buffer
		zipped := gzip.NewWriter(&archive)
		files := tar.NewWriter(zipped)
		for _, name := range []string{Etcd, APIServer} {
			_ = files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len("archive " + version))})
			_, _ = files.Write([]byte("archive " + version))
		}
		_, _ = files.Close(), zipped.Close()
		routes.HandleFunc("/"+version, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) })
		index += fmt.Sprintf("  %[1]s: {envtest-%[1]s-linux-%s.tar.gz: {hash: '%x', selfLink: '%s/%[1]s'}}\n", version, runtime.GOARCH, sha512.Sum512(archive.Bytes()), server.URL)
	}
	routes.HandleFunc("/index", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, index) })
	routes.HandleFunc("/release/{version}/bin/linux/"+runtime.GOARCH+"/{file}", func(w http.ResponseWriter, r *http.Request) {
		program, isSum := strings.CutSuffix(path.Base(r.URL.Path), ".sha256")
		content := program + " " + r.PathValue("version")
		if isSum && r.PathValue("version") != "v1.33.9" {
			content = fmt.Sprintf("%x\n", sha256.Sum256([]byte(content)))
		}
		_, _ = io.Copy(w, strings.NewReader(content))
	})
	originalIndex, originalServers := envtest.DefaultBinaryAssetsIndexURL, serversURL
	envtest.DefaultBinaryAssetsIndexURL, serversURL = server.URL+"/index", server.URL+"/release"
	t.Cleanup(func() {
		envtest.DefaultBinaryAssetsIndexURL, serversURL = originalIndex, originalServers
		server.Close()
	})
	return isolate(t, "cache,release")
}

func contentOf(t *testing.T, program, version string) (string, error) {
	path, err := Find(t.Context(), program, version, io.Discard)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

func TestTheControllerManagerIsDownloadedAndChecked(t *testing.T) {
	g := serveOfficial(t)
	g.Expect(contentOf(t, ControllerManager, "")).To(Equal("kube-controller-manager v" + pins[defaultMinor].kubernetes))
	for range 2 {
		g.Expect(contentOf(t, ControllerManager, "1.33.9")).Error().To(MatchError(ContainSubstring("does not have the checksum")))
	}
}

func TestAPatchReleaseIsNeverAnsweredWithAnother(t *testing.T) {
	g := serveOfficial(t, "v1.33.0", "v1.34.1")
	g.Expect(contentOf(t, APIServer, "1.33")).To(Equal("archive v1.33.0"))
	g.Expect(contentOf(t, Etcd, "1.33.4")).To(Equal("archive v1.33.0"))
	g.Expect(contentOf(t, APIServer, "1.33.4")).To(Equal("kube-apiserver v1.33.4"))
}

func TestAMinorWithNoArchiveNeedsNoCompiler(t *testing.T) {
	g := serveOfficial(t, "v1.9.0", "v1.36.2", "v1.36.0", "v1.37.0-alpha.1")
	g.Expect(contentOf(t, Etcd, "1.37")).To(Equal("archive v1.36.2"))
	g.Expect(contentOf(t, APIServer, "1.37")).To(Equal("kube-apiserver v1.37.2"))
}
