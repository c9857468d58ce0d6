package record

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kjson "sigs.k8s.io/json"
)

// Marshal returns the record as JSON, for tests to load. No command reads it, so it is not a released format.
func (c *Cell) Marshal() ([]byte, error) {
	saved := *c
	saved.Clusters, saved.Teardown = withoutPrevious(c.Clusters), withoutPrevious(c.Teardown)
	return json.Marshal(saved)
}

// withoutPrevious halves the size of a history, as each version's Previous is an earlier one's Object.
func withoutPrevious(clusters []Cluster) []Cluster {
	clusters = slices.Clone(clusters)
	for n := range clusters {
		clusters[n].Versions = slices.Clone(clusters[n].Versions)
		for i := range clusters[n].Versions {
			clusters[n].Versions[i].Previous = nil
		}
	}
	return clusters
}

// Unmarshal reads what Marshal wrote. Whole numbers stay int64, as CEL tells them from floats.
func Unmarshal(text []byte) (*Cell, error) {
	cell := &Cell{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(text, cell); err != nil {
		return nil, err
	}
	for _, cluster := range slices.Concat(cell.Clusters, cell.Teardown) {
		latest := map[types.UID]*unstructured.Unstructured{}
		for i := range cluster.Versions {
			version := &cluster.Versions[i]
			version.Previous, latest[version.Object.GetUID()] = latest[version.Object.GetUID()], version.Object
		}
	}
	return cell, nil
}
