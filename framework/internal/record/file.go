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
	saved.Clusters = slices.Clone(c.Clusters)
	for n := range saved.Clusters {
		versions := slices.Clone(c.Clusters[n].Versions)
		for i := range versions {
			versions[i].Previous = nil
		}
		saved.Clusters[n].Versions = versions
	}
	return json.Marshal(saved)
}

// Unmarshal reads what Marshal wrote. Whole numbers stay int64, as CEL tells them from floats.
func Unmarshal(text []byte) (*Cell, error) {
	cell := &Cell{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(text, cell); err != nil {
		return nil, err
	}
	for _, cluster := range cell.Clusters {
		latest := map[types.UID]*unstructured.Unstructured{}
		for i := range cluster.Versions {
			version := &cluster.Versions[i]
			version.Previous, latest[version.Object.GetUID()] = latest[version.Object.GetUID()], version.Object
		}
	}
	return cell, nil
}
