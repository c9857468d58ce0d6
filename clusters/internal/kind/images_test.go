package kind

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// standIns leaves only these programs on PATH, each a list of shell cases over its arguments. It returns their folder.
func standIns(t *testing.T, programs map[string]string) (*WithT, string) {
	g, dir := NewWithT(t), t.TempDir()
	for name, cases := range programs {
		script := "#!/bin/sh\necho \"" + name + " $*\" >>\"$HOME/calls\"\ncase \"$*\" in " + cases + " esac\n"
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700)).To(Succeed())
	}
	t.Setenv("PATH", dir)
	t.Setenv("HOME", dir)
	t.Setenv(providerVariable, "")
	return g, dir
}

func calls(dir string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(dir, "calls"))
	return strings.Split(strings.TrimSpace(string(text)), "\n"), err
}

func TestADockerThatIsPodmanIsDrivenAsPodman(t *testing.T) {
	for docker, want := range map[string]string{`*) exec podman "$@";;`: "podman", `-v) echo Docker version 28.2.2;;`: "docker"} {
		g, _ := standIns(t, map[string]string{"docker": docker, "podman": `-v) echo podman version 4.3.1;;`})
		engine, err := Detect(t.Context(), 1)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(engine.(*library).program).To(Equal(want))
	}
}

func TestPodmanPullsTheNameThatKindWillLookFor(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for image, want := range map[string]string{
		"kindest/node:v1" + digest: "docker.io/kindest/node" + digest,
		"node:v1":                  "docker.io/library/node:v1",
		"localhost/node:v1":        "localhost/node:v1",
	} {
		g, dir := standIns(t, map[string]string{"podman": `"pull -- docker.io/"*|"pull -- localhost/"*) ;; *) exit 125;;`})
		g.Expect((&library{program: "podman"}).Fetch(t.Context(), image)).To(Succeed())
		g.Expect(calls(dir)).To(Equal([]string{"podman image inspect -- " + want, "podman pull -- " + want}))
	}
}

func TestPodmansArchiveHasTheNameThatAPodAsksFor(t *testing.T) {
	g, dir := standIns(t, map[string]string{"podman": `save*) /bin/cp "$HOME/built" "$3";;`})
	archive := func(tags string) []byte {
		var all bytes.Buffer
		files := tar.NewWriter(&all)
		for _, file := range [][2]string{{"layer.tar", "layer"}, {"manifest.json", `[{"Config":"c.json","RepoTags":[` + tags + `]}]`}} {
			g.Expect(files.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})).To(Succeed())
			g.Expect(io.WriteString(files, file[1])).Error().NotTo(HaveOccurred())
		}
		g.Expect(files.Close()).To(Succeed())
		return all.Bytes()
	}
	g.Expect(os.WriteFile(dir+"/built", archive(`"localhost/acme/x:dev"`), 0o600)).To(Succeed())
	g.Expect((&library{program: "podman"}).Save(t.Context(), "acme/x:dev", dir+"/saved")).To(Succeed())
	g.Expect(os.ReadFile(dir + "/saved")).To(Equal(archive(`"docker.io/acme/x:dev"`)))
	g.Expect(calls(dir)).To(HaveLen(1), "the user's own images keep their names")
}

func TestDockerSavesOnlyTheNodesPlatformWhereItCan(t *testing.T) {
	const version, narrow = `version*) echo linux/arm64;; `, "docker save --platform=linux/arm64 -o out -- acme/x:dev"
	for cases, want := range map[string][]string{
		version: {narrow},
		version + `*--platform*) echo unknown flag; exit 125;;`: {narrow, "docker save -o out -- acme/x:dev"},
	} {
		g, dir := standIns(t, map[string]string{"docker": cases})
		g.Expect((&library{program: "docker"}).Save(t.Context(), "acme/x:dev", "out")).To(Succeed())
		made, err := calls(dir)
		g.Expect(made[1:], err).To(Equal(want))
	}
}
