package loop

import (
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const indexName = "keys"

// Indexed is a Cache that also finds objects by keys of their own.
type Indexed[T client.Object] struct{ Cache[T] }

// IndexBy files each object under its keys. Call it at most once for a cache, before the loop starts.
func (c Cache[T]) IndexBy(keys func(T) []string) Indexed[T] {
	// This fails only for a second index of the same name.
	_ = c.store.AddIndexers(cache.Indexers{indexName: func(item any) ([]string, error) {
		if wanted, isQuery := item.([]string); isQuery {
			return wanted, nil
		}
		return keys(item.(T)), nil
	}})
	return Indexed[T]{c}
}

// Under returns the objects with any of the keys, in no order. They are those of one moment, so
// an object that is moving from one of the keys to another cannot be missed.
func (c Indexed[T]) Under(keys ...string) []T {
	items, _ := c.store.Index(indexName, keys) // This fails only without the index.
	return typed[T](items)
}
