package clusters

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// inventory holds the resourceVersion of every object of a cluster, by resource and name. That is
// empty for what only the API server has written, which it may add or change at any time, such as its Lease.
type inventory map[string]string

func inventoryKey(resource schema.GroupResource, namespace, name string) string {
	return resource.String() + " " + path.Join(namespace, name)
}

func takeInventory(ctx context.Context, config *rest.Config) (inventory, error) {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext, config.Timeout = rest.NoWarnings{}, reachTimeout
	finder, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	served, err := finder.ServerPreferredResources()
	if err != nil {
		return nil, err
	}
	// What cannot be watched is not stored.
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, served))
	if err != nil {
		return nil, err
	}
	client, found := metadata.NewForConfigOrDie(config), inventory{}
	var mu sync.Mutex
	var group errgroup.Group
	for resource := range resources {
		group.Go(func() error {
			list, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
			if err != nil {
				return fmt.Errorf("list %s: %w", resource.GroupResource(), err)
			}
			mu.Lock()
			defer mu.Unlock()
			for _, object := range list.Items {
				// Removing a field leaves no manager's name, and the API server writes its roles only as it starts.
				if resource.Group != rbacv1.GroupName && isServersOwn(object.ManagedFields) {
					object.ResourceVersion = ""
				}
				found[inventoryKey(resource.GroupResource(), object.Namespace, object.Name)] = object.ResourceVersion
			}
			return nil
		})
	}
	return found, group.Wait()
}

// serverManagers are the field managers of the API server and of the controllers that run inside it.
var serverManagers = []string{"kube-apiserver", "kubernetes-service-cidr-controller", "api-priority-and-fairness-config-producer-v1"}

func isServersOwn(writers []metav1.ManagedFieldsEntry) bool {
	return len(writers) > 0 && !slices.ContainsFunc(writers, func(writer metav1.ManagedFieldsEntry) bool { return !slices.Contains(serverManagers, writer.Manager) })
}

// checkSame names the first object that differs from an earlier inventory, apart from those with the given keys.
func (now inventory) checkSame(before inventory, except ...string) error {
	all := maps.Clone(now)
	maps.Copy(all, before)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		old, existed := before[key]
		switch version, exists := now[key]; {
		case slices.Contains(except, key):
		case !exists:
			return fmt.Errorf("%s was deleted", key)
		case version != old && existed:
			return fmt.Errorf("%s was changed", key)
		case version != old:
			return fmt.Errorf("%s was added", key)
		}
	}
	return nil
}

func (now inventory) save(file string) error {
	text, err := json.Marshal(now)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

func loadInventory(file string) (saved inventory, err error) {
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	return saved, err
}
