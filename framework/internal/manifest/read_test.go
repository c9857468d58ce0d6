package manifest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

// tree maps paths to contents. A content that starts with "-> " makes a link.
type tree map[string]string

// enter writes the files in a new working directory.
func (files tree) enter(t *testing.T) *WithT {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	for path, content := range files {
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			g.Expect(os.Symlink(target, path)).To(Succeed())
		} else {
			g.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		}
	}
	return g
}

func named(name string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q}}`+"\n", name)
}

func readNames(path string) (names []string, err error) {
	objects, err := Read(path)
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	return names, err
}

func TestFilesAreReadAsProjectsKeepThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(named("a") + "---\r\n" + named("b"))
	const block = "apiVersion: v1\nkind: ConfigMap\n"
	for name, test := range map[string]struct {
		files tree
		want  string
	}{
		"nested":                     {tree{"in/chart/a.yaml": named("a"), "in/chart/more/b.yml": named("b"), "in/.git/c.yaml": "c"}, "a b"},
		"own manifests, and no more": {tree{"in/a.yaml": named("a"), "in/old/a.yaml": named("a"), "in/patches/p.yaml": "- op: add"}, "a"},
		"upper case":                 {tree{"in/A.YAML": named("a"), "in/b.Json": named("b")}, "a b"},
		"links":                      {tree{"in/x/a.yaml": "-> ../../a", "a": named("a"), "in/y": "-> ../y", "y/b.yaml": named("b"), "y/up": "-> ../in", "in/gone": "-> nowhere"}, "a b"},
		"editors":                    {tree{"in/a.yaml": named("a"), "in/.#a.yaml": "-> me@host.1", "in/#a.yaml#": "[", "in/a.yaml~": "[", "in/.a.yaml.swp": "[", "in/._a.yaml": "\x00"}, "a"},
		"hidden":                     {tree{"in/.a.yaml": named("a")}, "a"},
		"helm template":              {tree{"in/all.yaml": "---\n# Source: off.yaml\n--- # comment\n" + named("a") + "---\n\n---# b\n" + named("b") + "--- " + named("c")}, "a b c"},
		"repeated label":             {tree{"in/a.yaml": block + "metadata:\n  name: a\n  labels: {app: x, app: x}"}, "a"},
		"merge key":                  {tree{"in/a.yaml": block + "data: &d {name: x}\nmetadata:\n  <<: *d\n  name: a"}, "a"},
		"UTF-16":                     {tree{"in/a.yaml": wide}, "a b"},
		"JSON stream":                {tree{"in/a.json": named("a") + named("b")}, "a b"},
		"lists in lists":             {tree{"in/a.yaml": "{apiVersion: v1, kind: List, items: [" + named("a") + ", {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: b}}]}]}"}, "a b"},
		"empty list":                 {tree{"in/a.yaml": "apiVersion: v1\nkind: List\nitems:\n---\n" + named("a")}, "a"},
		"kustomization":              {tree{"in/Kustomization": "namePrefix: p-\nresources: [a.yaml, ../b.yaml]", "in/a.yaml": named("a"), "in/unlisted.yaml": "[", "b.yaml": named("b")}, "p-a p-b"},
		"nested kustomization":       {tree{"in/x/kustomization.yml": "resources: [a.yaml]", "in/x/a.yaml": named("a"), "in/x/config.yaml": "a: b"}, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t).Expect(readNames("in")).To(Equal(strings.Fields(test.want)))
		})
	}
}

func TestNumbersAreReadAsKubectlReadsThem(t *testing.T) {
	g := tree{
		"kustomization.yaml": "resources: [a.yaml]",
		"a.yaml":             "apiVersion: v1\nkind: A\nmetadata: {name: a}\nspec: {mode: 0644, cpu: 1.50, whole: 2.0, large: 9007199254740993, text: '010'}",
		"a.json":             `{"apiVersion": "v1", "kind": "A", "spec": {"mode": 420, "cpu": 1.50, "whole": 2.0, "large": 9007199254740993, "text": "010"}}`,
	}.enter(t)
	for _, path := range []string{"a.yaml", "a.json", ".", "kustomization.yaml"} {
		objects, err := Read(path)
		g.Expect(objects, err).To(HaveLen(1))
		g.Expect(objects[0].Object["spec"]).To(Equal(map[string]any{"mode": int64(420), "cpu": 1.5, "whole": int64(2), "large": int64(9007199254740993), "text": "010"}), path)
	}
}

func TestKubebuildersFoldersAreBuilt(t *testing.T) {
	g := tree{
		"config/default/kustomization.yaml": "namespace: app-system\nnamePrefix: app-\nresources: [../crd, ../rbac, ../webhook]",
		"config/crd/kustomization.yaml":     "resources: [bases/widgets.yaml]\npatches: [{path: patches/scope.yaml}]\nconfigurations: [kustomizeconfig.yaml]",
		"config/crd/kustomizeconfig.yaml":   "varReference: [{path: metadata/annotations}]",
		"config/crd/bases/widgets.yaml":     "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com}}",
		"config/crd/patches/scope.yaml":     "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {scope: Cluster}}",
		"config/rbac/kustomization.yaml":    "resources: [account.yaml]\ncommonAnnotations: {docs: 'https://example.com/a'}",
		"config/rbac/account.yaml":          "{apiVersion: v1, kind: ServiceAccount, metadata: {name: manager, namespace: system}}",
		"config/webhook/kustomization.yaml": "resources: [manifests.yaml]",
		"config/webhook/manifests.yaml":     "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hooks}}",
	}.enter(t)
	g.Expect(readNames("config/default")).To(Equal([]string{"widgets.example.com", "app-manager", "app-hooks"}))
	objects, err := Read("config/crd")
	g.Expect(objects, err).To(ConsistOf(HaveField("Source", "config/crd/bases/widgets.yaml")))
	g.Expect(objects[0].Object).To(HaveKeyWithValue("spec", map[string]any{"group": "example.com", "scope": "Cluster"}))
	g.Expect(objects[0].Object).To(HaveKeyWithValue("metadata", map[string]any{"name": "widgets.example.com"}))
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	const kustomization = "in/kustomization.yaml"
	builtin := "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: " + server.URL
	for name, test := range map[string]struct {
		files tree
		want  string
	}{
		"syntax":            {tree{"in/a.yaml": named("a") + "---\na: b\nc: d: e"}, "in/a.yaml:4: not valid YAML"},
		"no kind":           {tree{"in/a.yaml": named("a") + "---\na: b"}, "in/a.yaml:2: a manifest is an object with an apiVersion and a kind"},
		"item with no kind": {tree{"in/a.yaml": "{apiVersion: v1, kind: List, items: [{a: b}]}"}, "in/a.yaml:1: item 1: a manifest is"},
		"no separator":      {tree{"in/a.yaml": "apiVersion: v1\nkind: A\napiVersion: v1\nkind: B"}, "in/a.yaml:3: .*---"},
		"cut JSON stream":   {tree{"in/a.json": named("a") + `{"kind":`}, "in/a.json:2: not valid JSON"},
		"broken link":       {tree{"in/a.yaml": "-> nowhere"}, "in/a.yaml: no such file"},
		"missing resource":  {tree{kustomization: "resources: [gone.yaml]"}, "^in: kustomize: .*gone.yaml"},
		"broken resource":   {tree{kustomization: "resources: [a.yaml]", "in/a.yaml": named("a") + "---\na: b\nc: d: e"}, "in/a.yaml:4: not valid YAML"},
		"broken base":       {tree{kustomization: "resources: [../b]", "b/kustomization.yaml": "a: b\nc: d: e"}, "b/kustomization.yaml:2: not valid YAML"},
		"remote file":       {tree{kustomization: "resources:\n- " + server.URL + "/a.yaml"}, "kustomization.yaml:2: .* is remote"},
		"remote in a base":  {tree{kustomization: "resources: [../b]", "b/kustomization.yaml": "components: ['file:///nowhere/repo.git']"}, "b/kustomization.yaml:1: .* is remote"},
		"remote data":       {tree{kustomization: "configMapGenerator: [{name: a, files: ['key=" + server.URL + "']}]"}, "is remote"},
		"remote patch":      {tree{kustomization: "transformers: [t.yaml]", "in/t.yaml": builtin}, "t.yaml:4: .* is remote"},
		"inline remote":     {tree{kustomization: fmt.Sprintf("transformers: [%q]", builtin)}, "is remote"},
		"plugin":            {tree{kustomization: "generators: [g.yaml]", "in/g.yaml": "{apiVersion: example.com/v1, kind: Mine, metadata: {name: g}}"}, "plugins disabled"},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t).Expect(Read("in")).Error().To(MatchError(MatchRegexp(test.want)))
		})
	}
}
