package clusters

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts an API server")
	}
}

func startCluster(t *testing.T, backend Envtest) *Cluster {
	skipIfShort(t)
	g := NewWithT(t)
	backend.Progress = os.Stderr
	cluster, err := backend.Create(t.Context(), "hub")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(cluster.Delete()).To(Succeed()) })
	return cluster
}

// borrowExisting lends a cluster through the backend existing.
func borrowExisting(t *testing.T, cluster *Cluster) *Cluster {
	g, kubeconfig := NewWithT(t), t.TempDir()+"/kubeconfig"
	g.Expect(WriteKubeconfig(kubeconfig, "mine", cluster.Config)).To(Succeed())
	borrowed, err := Existing{Kubeconfig: kubeconfig, Endpoints: map[string]Endpoint{"hub": {Context: "mine"}}}.Create(t.Context(), "hub")
	g.Expect(err).NotTo(HaveOccurred())
	return borrowed
}

func clientOf(t *testing.T, cluster *Cluster) client.Client {
	c, err := client.New(cluster.Config, client.Options{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

func create(t *testing.T, cluster *Cluster, manifest string) *unstructured.Unstructured {
	t.Helper()
	g, object := NewWithT(t), &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal([]byte(manifest), object)).To(Succeed())
	g.Expect(clientOf(t, cluster).Create(t.Context(), object)).To(Succeed())
	return object
}

// widgetCRDs define a kind whose objects need a field, so that nothing can make one without knowing its schema.
func widgetCRDs() []*apiextensionsv1.CustomResourceDefinition {
	return []*apiextensionsv1.CustomResourceDefinition{{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.ClusterScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{
					Type: "object", Required: []string{"size"}, Properties: map[string]apiextensionsv1.JSONSchemaProps{"size": {Type: "integer"}},
				}},
			}},
		},
	}}
}
