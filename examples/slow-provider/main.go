// Command slow-provider is a provider of the kind that takes minutes and costs money, at the scale of a second.
// `slow-provider provide` orders a Machine for each claim, and `slow-provider cloud` stands for whatever builds those.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/fakes/provisioner"
)

var machineKind = schema.GroupVersionKind{Group: "cloud.example.com", Version: "v1", Kind: "Machine"}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[len(os.Args)-1])
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, part string) error {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	config.QPS = -1
	api := machines{dynamic.NewForConfigOrDie(config).Resource(machineKind.GroupVersion().WithResource("machines"))}
	switch part {
	case "cloud":
		return api.build(ctx)
	case "provide":
		provider, err := provisioner.Start(ctx, config, provisioner.Options{Name: "slow.example.com", Factory: api})
		if err == nil {
			<-provider.Done()
		}
		return err
	}
	return errors.New("say provide or cloud")
}

type machines struct{ api dynamic.ResourceInterface }

// Create orders a Machine, and reports it as pending until the cloud has made it ready.
func (m machines) Create(ctx context.Context, order provisioner.Order) error {
	machine, err := m.api.Get(ctx, order.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		machine = &unstructured.Unstructured{Object: map[string]any{"bootTime": order.Parameters["bootTime"]}}
		machine.SetGroupVersionKind(machineKind)
		machine.SetName(order.Name)
		_, err = m.api.Create(ctx, machine, metav1.CreateOptions{})
	}
	if err == nil && machine.Object["ready"] != true {
		return provisioner.ErrPending
	}
	return err
}

// Delete gives a Machine back.
func (m machines) Delete(ctx context.Context, name string) error {
	if err := m.api.Delete(ctx, name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// build makes each Machine ready once its boot time has passed.
func (m machines) build(ctx context.Context) error {
	for ctx.Err() == nil {
		watcher, err := m.api.Watch(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for event := range watcher.ResultChan() {
			if machine, is := event.Object.(*unstructured.Unstructured); is && event.Type == watch.Added {
				text, _ := machine.Object["bootTime"].(string)
				bootTime, _ := time.ParseDuration(text)
				time.AfterFunc(bootTime, func() {
					if _, err := m.api.Patch(ctx, machine.GetName(), types.MergePatchType, []byte(`{"ready": true}`), metav1.PatchOptions{}); err != nil {
						log.Print(err)
					}
				})
			}
		}
	}
	return nil
}
