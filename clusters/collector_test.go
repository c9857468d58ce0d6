package clusters

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/internal/process"
)

// startWholeCluster runs every controller, at its default rate.
func startWholeCluster(t *testing.T) *Cluster {
	g, log := NewWithT(t), &process.Log{}
	cluster := startCluster(t, Envtest{})
	program, err := cluster.ControllerManager(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	running, err := process.Start(log, func(scratch string) (process.Command, error) {
		kubeconfig := filepath.Join(scratch, "kubeconfig")
		return process.Command{Dir: scratch, Arguments: []string{
			program, "--kubeconfig=" + kubeconfig, "--controllers=*", "--leader-elect=false", "--secure-port=0", "--flex-volume-plugin-dir=" + scratch,
		}}, WriteKubeconfig(kubeconfig, "whole", cluster.Config)
	})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { running.Stop(0) })
	g.Expect(cluster.collectsGarbage(t.Context(), startTimeout)).To(BeTrue(), log.Tail)
	return cluster
}

func TestAClustersOwnCollectorIsAwaitedUntilItKnowsNewKinds(t *testing.T) {
	whole := startWholeCluster(t)
	g, cluster := NewWithT(t), borrowExisting(t, whole)
	g.Expect(cluster.HasControllers).To(BeTrue())
	g.Expect(cluster.InstallCRDs(t.Context(), widgetCRDs())).To(Succeed())

	interrupted, interrupt := context.WithCancelCause(t.Context())
	interrupt(errors.New("interrupted"))
	g.Expect(cluster.AwaitCollector(interrupted)).To(MatchError("interrupted"))

	g.Expect(cluster.AwaitCollector(t.Context())).To(Succeed())
	var left corev1.ConfigMapList
	g.Expect(clientOf(t, cluster).List(t.Context(), &left, client.InNamespace(metav1.NamespaceDefault))).To(Succeed())
	g.Expect(left.Items).NotTo(ContainElement(HaveField("Name", HavePrefix("fleetproof"))))
	// A collector that did not know the kind would need up to 30 s more.
	g.Expect(cluster.collectsGarbage(t.Context(), reachTimeout, metav1.TypeMeta{APIVersion: "example.com/v1", Kind: "Widget"})).To(BeTrue())
	g.Expect(cluster.collectsGarbage(t.Context(), collectorPatience, metav1.TypeMeta{APIVersion: "example.com/v1", Kind: "Unknown"})).To(BeFalse())
	g.Expect(cluster.AwaitCollector(interrupted)).To(Succeed(), "nothing is new")
	g.Expect(cluster.Delete()).To(Succeed())
}
