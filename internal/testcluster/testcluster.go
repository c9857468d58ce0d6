// Package testcluster gives fleetproof's own tests a real API server.
package testcluster

import (
	"os"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/clusters"
)

// Start returns a cluster with the CRDs installed, which is deleted when the test ends.
func Start(t testing.TB, crds ...*apiextensionsv1.CustomResourceDefinition) *clusters.Cluster {
	t.Helper()
	cluster, err := clusters.Envtest{Progress: os.Stderr}.Create(t.Context(), "hub")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Delete(); err != nil {
			t.Error(err)
		}
	})
	if err := cluster.InstallCRDs(t.Context(), crds); err != nil {
		t.Fatal(err)
	}
	return cluster
}
