package clusters

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/fleetproof/fleetproof/clusters/internal/kind"
)

// standInEngine answers for every cluster with one real API server that has a controller manager.
type standInEngine struct {
	kind.Engine
	config *rest.Config
	// creating runs while a cluster's node exists and Create has not returned.
	creating func(name string) error

	mu              sync.Mutex
	nodes           map[string]bool
	deleted, logged []string
	given           *v1alpha4.Cluster
}

func (*standInEngine) Fetch(context.Context, string) error { return nil }

func (e *standInEngine) List() ([]string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.nodes)), nil
}

func (e *standInEngine) Create(name, _, kubeconfig string, config *v1alpha4.Cluster) ([]byte, error) {
	e.mu.Lock()
	e.nodes[name], e.given = true, config
	e.mu.Unlock()
	if err := errors.Join(e.creating(name), WriteKubeconfig(kubeconfig, name, e.config)); err != nil {
		return nil, err
	}
	return os.ReadFile(kubeconfig)
}

func (e *standInEngine) Delete(name, kubeconfig string) error {
	if kubeconfig == "" {
		return errors.New("kind would edit the user's kubeconfig")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.nodes, name)
	e.deleted = append(e.deleted, name)
	return nil
}

func (e *standInEngine) CollectLogs(name, dir string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.logged = append(e.logged, name)
	return errors.Join(os.MkdirAll(dir+"/node", 0o700), os.WriteFile(dir+"/node/kubelet.log", []byte("no cgroup"), 0o600))
}

func TestKindLeavesNothingBehindAndTakesNothingOfTheUsers(t *testing.T) {
	g, node := NewWithT(t), startCluster(t, Envtest{})
	stop, err := node.StartControllers(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(stop)
	cache := t.TempDir()
	t.Setenv("FLEETPROOF_CACHE", cache)
	backend := func(creating func(name string) error) (*Kind, *standInEngine) {
		engine := &standInEngine{config: node.Config, creating: creating, nodes: map[string]bool{"p-mine": true}}
		return &Kind{Prefix: "p", LogDir: t.TempDir(), engine: engine}, engine
	}
	succeed := func(string) error { return nil }
	expectOnlyTheUsers := func(g Gomega, engine *standInEngine) {
		g.Expect(engine.List()).To(ConsistOf("p-mine"))
		g.Expect(filepath.Glob(cache + "/kind/p-*")).To(BeEmpty())
	}

	t.Run("three at once", func(t *testing.T) {
		g := NewWithT(t)
		var all sync.WaitGroup
		all.Add(3)
		k, engine := backend(func(string) error { all.Done(); all.Wait(); return nil })
		made, err := CreateAll(t.Context(), k, "hub", "east", "west")
		g.Expect(made, err).To(HaveEach(HaveField("HasControllers", true)))
		g.Expect(engine.List()).To(ConsistOf("p-mine", "p-hub", "p-east", "p-west"))
		g.Expect(DeleteAll(made...)).To(Succeed())
		expectOnlyTheUsers(g, engine)
	})
	t.Run("with settings", func(t *testing.T) {
		g := NewWithT(t)
		k, engine := backend(succeed)
		k.APIServer = &APIServer{Flags: map[string]string{"v": "2"}, FeatureGates: map[string]bool{"WatchList": false}, RuntimeConfig: map[string]bool{"api/beta": true}}
		cluster, err := k.Create(t.Context(), "hub")
		g.Expect(engine.given, err).To(Equal(&v1alpha4.Cluster{
			FeatureGates: map[string]bool{"WatchList": false}, RuntimeConfig: map[string]string{"api/beta": "true"},
			KubeadmConfigPatches: []string{`{"apiServer":{"extraArgs":{"v":"2"}},"kind":"ClusterConfiguration"}`},
		}))
		g.Expect(cluster.Delete()).To(Succeed())
	})
	t.Run("its logs come with the error", func(t *testing.T) {
		g := NewWithT(t)
		k, engine := backend(func(string) error { return errors.New("no node") })
		k.LogDir = ""
		_, err := CreateAll(t.Context(), k, "hub")
		var failure *StartError
		g.Expect(errors.As(err, &failure)).To(BeTrue())
		g.Expect(failure.Logs).To(Equal(map[string][]byte{"node/kubelet.log": []byte("no cgroup")}))
		expectOnlyTheUsers(g, engine)
	})
	t.Run("one fails", func(t *testing.T) {
		g := NewWithT(t)
		k, engine := backend(func(name string) error { return map[string]error{"p-east": errors.New("no room")}[name] })
		_, err := CreateAll(t.Context(), k, "hub", "east", "west")
		g.Expect(err).To(MatchError(ContainSubstring("create kind cluster p-east: no room")))
		g.Expect(engine.logged).To(ContainElement("p-east"))
		expectOnlyTheUsers(g, engine)
	})
	t.Run("interrupted", func(t *testing.T) {
		g := NewWithT(t)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		k, engine := backend(func(string) error { interrupt(); return nil })
		g.Expect(CreateAll(ctx, k, "hub", "east")).Error().To(MatchError(context.Canceled))
		expectOnlyTheUsers(g, engine)
	})
	t.Run("name taken", func(t *testing.T) {
		g := NewWithT(t)
		k, engine := backend(func(string) error { return kind.ErrTaken })
		for _, name := range []string{"mine", "taken-meanwhile"} {
			g.Expect(k.Create(t.Context(), name)).Error().To(MatchError(ContainSubstring("already exists")))
		}
		g.Expect(engine.deleted).To(BeEmpty())
	})
	t.Run("kept, and not swept as one of a killed run is", func(t *testing.T) {
		g := NewWithT(t)
		var said strings.Builder
		k, engine := backend(succeed)
		k.Keep, k.Progress = true, &said
		cluster, err := k.Create(t.Context(), "hub")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(cluster.Delete()).To(Succeed())
		g.Expect(said.String()).To(ContainSubstring("Kept kind cluster p-hub"))

		g.Expect(os.WriteFile(cache+"/kind/p-killed.lock", nil, 0o600)).To(Succeed())
		g.Expect((&Kind{engine: engine}).prepare(t.Context())).To(Succeed())
		g.Expect(engine.deleted).To(ConsistOf("p-killed"))
		g.Expect(cache + "/kind/p-hub/kubeconfig").To(BeARegularFile())
	})
}

func TestKindSaysWhatIsWrongWithTheEngine(t *testing.T) {
	const answers = `info*) echo '{}';; "network ls"*) echo 0123456789ab;; `
	for name, test := range map[string]struct{ cases, cause string }{
		"none":          {"", "there is no docker or podman on PATH; install one"},
		"down":          {`info*) echo cannot connect to the daemon; exit 1;;`, `(?s)its engine does not answer; start it.*cannot connect to the daemon`},
		"missing image": {answers + `"image inspect"*|pull*) echo no such image; exit 1;;`, `(?s)node image mine:1 is missing.*--node-image.*no such image`},
		"refusal":       {answers + `run*) echo unable to apply caps; exit 125;;`, `(?s)docker run failed: unable to apply caps.*privileged container`},
		"taken":         {answers + `ps*) echo p-hub;;`, "named p-hub already exists"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			if test.cases != "" {
				script := "#!/bin/sh\necho \"$1\" >>\"$FLEETPROOF_CACHE/calls\"\ncase \"$*\" in " + test.cases + " esac\n"
				g.Expect(os.WriteFile(dir+"/docker", []byte(script), 0o700)).To(Succeed())
			}
			for _, variable := range []string{"PATH", "HOME", "FLEETPROOF_CACHE"} {
				t.Setenv(variable, dir)
			}
			t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "")
			g.Expect((&Kind{Prefix: "p", Image: "mine:1"}).Create(t.Context(), "hub")).Error().To(MatchError(MatchRegexp(test.cause)))
			calls, _ := os.ReadFile(dir + "/calls")
			g.Expect(strings.Fields(string(calls))).NotTo(ContainElement("rm"))
			g.Expect(dir + "/.kube").NotTo(BeAnExistingFile())
			g.Expect(filepath.Glob(dir + "/kind/p-*")).To(BeEmpty())
		})
	}
}
