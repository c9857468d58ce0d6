package history

// Delivery is what a version of an object on the hub gives a member cluster.
type Delivery struct {
	Placement, Cluster, Version string
	// Ready is true once the cluster has said that it is done with it.
	Ready bool
}
