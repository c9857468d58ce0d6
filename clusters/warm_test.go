package clusters

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/clusters/internal/binaries"
)

// serveWarm keeps one control plane warm in a cache of the test's own, and returns its folder.
func serveWarm(t *testing.T) string {
	skipIfShort(t)
	g, assets := NewWithT(t), t.TempDir()
	for _, program := range []string{binaries.Etcd, binaries.APIServer} {
		path, err := binaries.Find(t.Context(), program, "", os.Stderr)
		g.Expect(os.Symlink(path, filepath.Join(assets, program)), err).To(Succeed())
	}
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	t.Setenv("FLEETPROOF_BINARY_SOURCES", "assets")
	t.Setenv("FLEETPROOF_CACHE", t.TempDir())
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Warm{}.Serve(ctx, 1) }()
	t.Cleanup(func() { stop(); g.Expect(<-ended).To(Succeed()) })
	g.Eventually(Warm{}.Planes).WithTimeout(startTimeout).Should(Equal(1))
	return Warm{}.planes()[0]
}

func TestADirtyWarmControlPlaneIsReplacedAndACleanOneIsNot(t *testing.T) {
	dir := serveWarm(t)
	next := func(g Gomega) (cluster *Cluster) {
		g.Eventually(func() (_ *Cluster, err error) {
			cluster, err = Warm{}.borrow(t.Context(), dir)
			return cluster, err
		}).WithTimeout(startTimeout).ShouldNot(BeNil())
		return cluster
	}
	// Each control plane has a token of its own.
	replaced := func(g Gomega, old *Cluster) {
		cluster := next(g)
		g.Expect(cluster.Config.BearerToken).NotTo(Equal(old.Config.BearerToken))
		g.Expect(cluster.Delete()).To(Succeed())
	}

	t.Run("a run that cleans up", func(t *testing.T) {
		g := NewWithT(t)
		first := next(g)
		g.Expect(first.InstallCRDs(t.Context(), widgetCRDs())).To(Succeed())
		widgets := create(t, first, viewWidgets)
		g.Expect(first.AggregateRoles(t.Context())).To(Succeed())
		g.Expect(clientOf(t, first).Delete(t.Context(), widgets)).To(Succeed())
		g.Expect(first.Delete()).To(Succeed())

		second, err := Warm{}.borrow(t.Context(), dir)
		g.Expect(second, err).To(HaveField("Config.BearerToken", first.Config.BearerToken))
		g.Expect(rulesByRole(t, second)).To(HaveKeyWithValue("view", Not(ContainElement(HaveField("Resources", ContainElement("widgets"))))))
		g.Expect(second.Delete()).To(Succeed())
	})
	t.Run("a run with settings", func(t *testing.T) {
		g := NewWithT(t)
		warm := Warm{Envtest{APIServer: &APIServer{Flags: map[string]string{"event-ttl": "2h"}}}}
		cluster, err := warm.Create(t.Context(), "hub")
		g.Expect(cluster, err).To(HaveField("Borrowed", false))
		g.Expect(cluster.Delete()).To(Succeed())
		g.Expect(warm.Serve(t.Context(), 1)).To(MatchError(ContainSubstring("no API server settings")))
	})
	t.Run("a run that leaves an object and does not know", func(t *testing.T) {
		g := NewWithT(t)
		cluster := next(g)
		create(t, cluster, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: left}, size: 1}")
		g.Expect(cluster.Delete()).To(Succeed())
		replaced(g, cluster)
	})
	// A run that is killed leaves the same files.
	t.Run("a run that fails", func(t *testing.T) {
		g := NewWithT(t)
		cluster := next(g)
		cluster.Soiled = true
		g.Expect(cluster.Delete()).To(Succeed())
		replaced(g, cluster)
	})
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "system:aggregate-to-view"}}
	for want, change := range map[string]func(*testing.T, *Cluster) error{
		"configmaps default/theirs was added": func(t *testing.T, c *Cluster) error {
			return clientOf(t, c).Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "theirs", Namespace: "default"}})
		},
		"system:aggregate-to-view was changed": func(t *testing.T, c *Cluster) error {
			return clientOf(t, c).Patch(t.Context(), role.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"rules": null}`)))
		},
		"system:aggregate-to-view was deleted": func(t *testing.T, c *Cluster) error { return clientOf(t, c).Delete(t.Context(), role) },
	} {
		t.Run("a person, between runs: "+want, func(t *testing.T) {
			g := NewWithT(t)
			cluster := next(g)
			g.Expect(cluster.Delete()).To(Succeed())
			g.Expect(change(t, cluster)).To(Succeed())
			g.Expect(Warm{}.borrow(t.Context(), dir)).Error().To(MatchError(ContainSubstring(want)))
			replaced(g, cluster)
		})
	}
}
