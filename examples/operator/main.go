// Command operator gives each Database a password, a Deployment and an entry in a shared directory.
// It is there to try fleetproof draft on, and --bug gives it one of six mistakes that real operators make.
package main

import (
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// The bugs.
const (
	// twoWrites names the Secret in the status only in the pass that creates it.
	twoWrites = "two-writes"
	// staleCache deletes a predecessor's Deployment by name alone.
	staleCache = "stale-cache"
	// noFinalizer removes the entry only when it sees the Database go.
	noFinalizer = "no-finalizer"
	// duplicate lets the API server name the Deployment, and makes another if it does not hear that name.
	duplicate = "duplicate"
	// rotation keeps the passwords in memory.
	rotation = "rotation"
	// hotLoop counts its passes in the status, and each count causes a pass.
	hotLoop = "hot-loop"
)

var bugs = []string{twoWrites, staleCache, noFinalizer, duplicate, rotation, hotLoop}

func main() {
	bug := flag.String("bug", "", fmt.Sprint("one of ", bugs))
	metrics := flag.String("metrics-bind-address", "0", "where to serve metrics")
	if flag.Parse(); *bug != "" && !slices.Contains(bugs, *bug) {
		log.Fatalf("--bug is one of %s", bugs)
	}
	logf.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	if err := run(*bug, *metrics); err != nil {
		log.Fatal(err)
	}
}

func run(bug, metrics string) error {
	m, err := manager.New(config.GetConfigOrDie(), manager.Options{
		Metrics: server.Options{BindAddress: metrics}, Client: client.Options{Cache: &client.CacheOptions{Unstructured: true}},
	})
	if err != nil {
		return err
	}
	err = builder.ControllerManagedBy(m).For(newDatabase()).Owns(&corev1.Secret{}).Owns(&appsv1.Deployment{}).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(listedDatabase)).
		Complete(&reconciler{Client: m.GetClient(), live: m.GetAPIReader(), bug: bug, passwords: map[types.UID]string{}, seen: map[client.ObjectKey]bool{}})
	if err != nil {
		return err
	}
	return m.Start(signals.SetupSignalHandler())
}
