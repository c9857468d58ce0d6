package tap_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/internal/testcluster"
)

// BenchmarkAddedLatency sends each request directly and through the tap in turn, and reports the difference of the medians.
func BenchmarkAddedLatency(b *testing.B) {
	g, ctx, admin := NewWithT(b), b.Context(), testcluster.Start(b).Config
	proxy, err := tap.Start(admin, kinds)
	g.Expect(err).NotTo(HaveOccurred())
	b.Cleanup(proxy.Close)
	through := proxy.Join("subject").Config()
	through.QPS = -1
	ways := []corev1client.ConfigMapInterface{corev1client.NewForConfigOrDie(admin).ConfigMaps("default"), corev1client.NewForConfigOrDie(through).ConfigMaps("default")}
	g.Expect(ways[0].Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "c"}}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	for name, send := range map[string]func(corev1client.ConfigMapInterface) (*corev1.ConfigMap, error){
		"get": func(api corev1client.ConfigMapInterface) (*corev1.ConfigMap, error) {
			return api.Get(ctx, "c", metav1.GetOptions{})
		},
		"patch": func(api corev1client.ConfigMapInterface) (*corev1.ConfigMap, error) {
			return api.Patch(ctx, "c", types.MergePatchType, []byte(`{"data": {"at": "`+time.Now().String()+`"}}`), metav1.PatchOptions{})
		},
	} {
		b.Run(name, func(b *testing.B) {
			var took [2][]time.Duration
			for b.Loop() {
				for i, api := range ways {
					start := time.Now()
					if _, err := send(api); err != nil {
						b.Fatal(err)
					}
					took[i] = append(took[i], time.Since(start))
				}
			}
			slices.Sort(took[0])
			slices.Sort(took[1])
			b.ReportMetric((took[1][b.N/2]-took[0][b.N/2]).Seconds()*1000, "added-ms")
		})
	}
}
