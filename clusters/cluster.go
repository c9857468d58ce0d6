// Package clusters makes and removes the Kubernetes clusters that a run uses.
// A Backend does only that: all that follows a kubeconfig is shared.
package clusters

import (
	"context"

	"k8s.io/client-go/rest"
)

// Backend makes clusters.
type Backend interface {
	// Name is how flags and reports call the backend.
	Name() string
	// Create returns a cluster whose API server is ready. On an error it leaves nothing behind.
	Create(ctx context.Context, name string) (*Cluster, error)
}

// Cluster is one running cluster.
type Cluster struct {
	// Name is the cluster's name in its topology, such as "hub".
	Name string
	// Config has admin rights.
	Config *rest.Config
	// Delete removes what the backend made.
	Delete func() error
}
