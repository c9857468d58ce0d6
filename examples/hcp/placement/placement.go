// Package placement is a small controller that keeps the example contract hcp.
package placement

import (
	"cmp"
	"context"
	"errors"
	"log"
	"path"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var version = schema.GroupVersion{Group: "hcp.example.com", Version: "v1"}

const (
	managementClusters = "managementclusters"
	placements         = "placements"
	hostedClusters     = "hostedclusters"
)

type document = unstructured.Unstructured

type controller struct {
	client dynamic.Interface
	// all holds each resource's objects as of this pass, in order of name.
	all map[string][]document
}

// Run looks at everything whenever anything changes, until the context ends.
func Run(ctx context.Context, config *rest.Config) error {
	config.QPS = -1
	c := &controller{client: dynamic.NewForConfigOrDie(config)}
	changed, informers := make(chan struct{}, 1), dynamicinformer.NewDynamicSharedInformerFactory(c.client, 0)
	wake := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for _, resource := range []string{managementClusters, placements, hostedClusters} {
		if _, err := informers.ForResource(version.WithResource(resource)).Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: func(any) { wake() }, UpdateFunc: func(_, _ any) { wake() },
		}); err != nil {
			return err
		}
	}
	informers.Start(ctx.Done())
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
			if err := c.pass(ctx); err != nil {
				log.Print(err)
				time.AfterFunc(5*time.Millisecond, wake)
			}
		}
	}
}

func (c *controller) api(resource string) dynamic.ResourceInterface {
	return c.client.Resource(version.WithResource(resource))
}

func (c *controller) pass(ctx context.Context) error {
	c.all = map[string][]document{}
	for _, resource := range []string{hostedClusters, placements, managementClusters} {
		list, err := c.api(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		c.all[resource] = list.Items
	}
	var faults []error
	for _, placement := range c.all[placements] {
		if choice := cmp.Or(text(placement, "status", "managementCluster"), c.fullest()); choice != "" && text(placement, "spec", "managementCluster") == "" {
			faults = append(faults, c.set(ctx, placements, placement, choice, "spec", "managementCluster"))
		}
	}
	for _, hosted := range c.all[hostedClusters] {
		faults = append(faults, c.create(ctx, hosted))
	}
	return errors.Join(faults...)
}

func text(d document, field ...string) string {
	value, _, _ := unstructured.NestedString(d.Object, field...)
	return value
}

func (c *controller) find(resource, name string) document {
	if i := slices.IndexFunc(c.all[resource], func(d document) bool { return d.GetName() == name }); i >= 0 {
		return c.all[resource][i]
	}
	return document{}
}

// set names the version that it read, so a concurrent edit makes it fail, and the next pass decides again.
func (c *controller) set(ctx context.Context, resource string, d document, value string, field ...string) error {
	changed := d.DeepCopy()
	err := unstructured.SetNestedField(changed.Object, value, field...)
	if err == nil {
		_, err = c.api(resource).Update(ctx, changed, metav1.UpdateOptions{})
	}
	return client.IgnoreNotFound(err)
}

// fullest returns the eligible management cluster with the most placements, or "". Of equals, the first by name wins.
func (c *controller) fullest() (choice string) {
	counts := map[string]int{"": -1}
	for _, placement := range c.all[placements] {
		if home := cmp.Or(text(placement, "spec", "managementCluster"), text(placement, "status", "managementCluster")); home != "" {
			counts[home]++
		}
	}
	for _, cluster := range c.all[managementClusters] {
		conditions, _, _ := unstructured.NestedSlice(cluster.Object, "status", "conditions")
		ready := slices.ContainsFunc(conditions, func(item any) bool {
			condition := document{Object: item.(map[string]any)}
			return text(condition, "type") == "Ready" && text(condition, "status") == "True"
		})
		if ready && text(cluster, "spec", "schedulingPolicy") == "Schedulable" && counts[cluster.GetName()] > counts[choice] {
			choice = cluster.GetName()
		}
	}
	return choice
}

func (c *controller) create(ctx context.Context, hosted document) error {
	intent, pending := text(c.find(placements, hosted.GetName()), "spec", "managementCluster"), text(hosted, "status", "pendingServiceID")
	shard := text(c.find(managementClusters, intent), "status", "shardID")
	switch {
	case intent == "" || hosted.GetDeletionTimestamp() != nil || text(hosted, "status", "serviceID") != "":
		return nil
	case pending == "":
		return c.set(ctx, hostedClusters, hosted, "/api/aro_hcp/v1alpha1/clusters/"+string(hosted.GetUID()), "status", "pendingServiceID")
	case shard == "":
		return nil
	}
	request := &document{Object: map[string]any{"spec": map[string]any{"id": pending, "shard": path.Base(shard)}}}
	request.SetGroupVersionKind(version.WithKind("ServiceCluster"))
	request.SetName(path.Base(pending))
	if _, err := c.api("serviceclusters").Create(ctx, request, metav1.CreateOptions{}); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return c.set(ctx, hostedClusters, hosted, pending, "status", "serviceID")
}
