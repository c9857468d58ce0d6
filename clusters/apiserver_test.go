package clusters

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestSettingsThatWouldBreakARunAreRefusedBeforeAnythingStarts(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("FLEETPROOF_CACHE", t.TempDir())
	t.Setenv("FLEETPROOF_BINARY_SOURCES", "cache")
	flag := func(name string) *APIServer { return &APIServer{Flags: map[string]string{name: "x"}} }
	for want, settings := range map[string]*APIServer{
		"flag bind-address is refused: the server has to stay":      flag("bind-address"),
		"flag etcd-servers is refused":                              flag("etcd-servers"),
		"flag authorization-mode is refused":                        flag("authorization-mode"),
		"flag feature-gates is refused: give it under featureGates": flag("feature-gates"),
		// kube-apiserver reads an underscore as a dash.
		`"bind_address" is not a flag's name`: flag("bind_address"),
		`"--v" is not a flag's name`:          flag("--v"),
		`"A=true,B" is not a feature gate`:    {FeatureGates: map[string]bool{"A=true,B": true}},
		`"v1=false,a" is not an API version`:  {RuntimeConfig: map[string]bool{"v1=false,a": true}},
		"api/all cannot be turned off":        {RuntimeConfig: map[string]bool{"api/all": false}},
		"apiextensions.k8s.io/v1 cannot be":   {RuntimeConfig: map[string]bool{"apiextensions.k8s.io/v1": false}},
	} {
		for _, backend := range []Backend{Envtest{APIServer: settings}, Warm{Envtest{APIServer: settings}}, &Kind{APIServer: settings}} {
			NewWithT(t).Expect(backend.Create(t.Context(), "hub")).Error().To(MatchError(ContainSubstring(want)))
		}
	}
}

func TestSettingsReachTheAPIServerAndTheControllerManager(t *testing.T) {
	g := NewWithT(t)
	cluster := startCluster(t, Envtest{APIServer: &APIServer{
		Flags:         map[string]string{"service-cluster-ip-range": "10.7.0.0/24", "disable-admission-plugins": "DefaultTolerationSeconds"},
		FeatureGates:  map[string]bool{"StorageVersionAPI": true, "APIServerIdentity": true},
		RuntimeConfig: map[string]bool{"internal.apiserver.k8s.io/v1alpha1": true},
	}})
	service := create(t, cluster, "{apiVersion: v1, kind: Service, metadata: {name: a, namespace: default}, spec: {ports: [{port: 80}]}}")
	g.Expect(service.Object["spec"]).To(HaveKeyWithValue("clusterIP", HavePrefix("10.7.0.")))
	// The plugin for service accounts would refuse this Pod.
	pod := create(t, cluster, "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: default}, spec: {containers: [{name: a, image: a}]}}")
	g.Expect(pod.Object["spec"]).NotTo(HaveKey("tolerations"))
	g.Expect(discovery.NewDiscoveryClientForConfigOrDie(cluster.Config).ServerResourcesForGroupVersion("internal.apiserver.k8s.io/v1alpha1")).NotTo(BeNil())

	// This controller runs only under those gates, and deletes the record of API servers that are gone.
	stop, err := cluster.StartControllers(t.Context(), "storage-version-gc")
	g.Expect(err).NotTo(HaveOccurred())
	defer stop()
	stale := create(t, cluster, "{apiVersion: internal.apiserver.k8s.io/v1alpha1, kind: StorageVersion, metadata: {name: example.com.widgets}, spec: {}}")
	stale.Object["status"] = map[string]any{"commonEncodingVersion": "v1", "storageVersions": []any{map[string]any{"apiServerID": "gone", "encodingVersion": "v1", "decodableVersions": []any{"v1"}}}}
	c := clientOf(t, cluster)
	g.Expect(c.Status().Update(t.Context(), stale)).To(Succeed())
	g.Eventually(func() error { return c.Get(t.Context(), client.ObjectKeyFromObject(stale), stale) }).WithTimeout(startTimeout).Should(Satisfy(apierrors.IsNotFound))
}

func TestAnUnknownSettingIsNamed(t *testing.T) {
	skipIfShort(t)
	for want, settings := range map[string]*APIServer{
		"unknown flag: --no-such":           {Flags: map[string]string{"no-such": "1"}},
		"unrecognized feature gate: NoSuch": {FeatureGates: map[string]bool{"NoSuch": true}},
	} {
		NewWithT(t).Expect(Envtest{APIServer: settings, Early: true}.Create(t.Context(), "hub")).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestEnvtestNeitherRunsOutOfServiceAddressesNorHoldsVolumes(t *testing.T) {
	g, cluster := NewWithT(t), startCluster(t, Envtest{})
	create(t, cluster, "{apiVersion: v1, kind: Service, metadata: {name: a, namespace: default}, spec: {clusterIP: 10.0.255.1, ports: [{port: 80}]}}")
	claim := create(t, cluster, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: default}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}")
	c := clientOf(t, cluster)
	g.Expect(c.Delete(t.Context(), claim)).To(Succeed())
	g.Expect(c.Get(t.Context(), client.ObjectKeyFromObject(claim), &corev1.PersistentVolumeClaim{})).To(Satisfy(apierrors.IsNotFound))
}
