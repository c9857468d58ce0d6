// Package testcluster gives fleetproof's own tests a real API server.
package testcluster

import (
	"flag"
	"os"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/clusters"
)

// Start returns a cluster with the CRDs installed, which is deleted when the test ends. With -short it skips the test.
func Start(t testing.TB, crds ...*apiextensionsv1.CustomResourceDefinition) *clusters.Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts an API server")
	}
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

// SkipWithShort is for a TestMain. With -short it skips the tests and examples that match a pattern, and returns true.
func SkipWithShort(pattern string) bool {
	flag.Parse()
	return testing.Short() && flag.Set("test.skip", pattern) == nil
}
