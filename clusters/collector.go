package clusters

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/fleetproof/fleetproof/internal/process"
)

// StartControllers runs kube-controller-manager on a Local cluster with the garbage collector and any
// further controllers, and returns once garbage is collected. Install CRDs first: it looks for new ones only every 30 s.
func (c *Cluster) StartControllers(ctx context.Context, more ...string) (stop func(), err error) {
	if !c.Local() {
		return nil, fmt.Errorf("cluster %s is not a bare API server on this machine", c.Name)
	}
	program, err := c.ControllerManager(ctx)
	if err != nil {
		return nil, err
	}
	log := &process.Log{}
	running, err := process.Start(log, func(scratch string) (process.Command, error) {
		kubeconfig := filepath.Join(scratch, "kubeconfig")
		return process.Command{Dir: scratch, Arguments: []string{
			program, "--kubeconfig=" + kubeconfig, "--controllers=" + strings.Join(append([]string{"garbagecollector"}, more...), ","),
			"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000", "--feature-gates=" + c.featureGates,
		}}, WriteKubeconfig(kubeconfig, c.Name, c.Config)
	})
	if err != nil {
		return nil, err
	}
	probing, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-running.Done()
		cancel()
	}()
	if collects, err := c.collectsGarbage(probing, startTimeout); !collects {
		running.Stop(0)
		return nil, errors.Join(context.Cause(ctx), err, fmt.Errorf("kube-controller-manager did not start on cluster %s:\n%s", c.Name, log.Tail()))
	}
	return func() { running.Stop(0) }, nil
}

// collectorRound is how often a garbage collector looks for new kinds, and a little time to start watching them.
const collectorRound = 33 * time.Second

// AwaitCollector returns once the garbage collector of a cluster that HasControllers knows every kind from
// InstallCRDs. That takes just over 30 s, which is how often it looks for new kinds. With nothing new to wait for, or on
// any other cluster, it returns at once. It makes a ConfigMap in namespace default, so call it before recording.
func (c *Cluster) AwaitCollector(ctx context.Context) error {
	var kinds []metav1.TypeMeta
	for _, kind := range c.served {
		if !slices.Contains(c.collected, kind) {
			kinds = append(kinds, kind)
		}
	}
	if !c.HasControllers || len(kinds) == 0 {
		return nil
	}
	// It may resolve a kind well before it watches it, and only an object of that kind could show that it does.
	watching := time.After(collectorRound)
	collects, err := c.collectsGarbage(ctx, startTimeout, kinds...)
	if collects {
		select {
		case <-watching:
		case <-ctx.Done():
		}
	}
	switch {
	case ctx.Err() != nil:
		return errors.Join(context.Cause(ctx), err)
	case err != nil:
		return fmt.Errorf("probe the garbage collector of cluster %s: %w", c.Name, err)
	case !collects:
		return fmt.Errorf("the garbage collector of cluster %s has not learnt of the run's CRDs in %s; see its controller manager's log", c.Name, startTimeout)
	}
	c.collected = append(c.collected, kinds...)
	return nil
}

// collectsGarbage makes an object whose owners do not exist, and sees whether it goes.
// One owner is a ConfigMap, and there is another of each given kind: the object stays while any cannot be resolved.
func (c *Cluster) collectsGarbage(ctx context.Context, patience time.Duration, kinds ...metav1.TypeMeta) (bool, error) {
	client, err := corev1client.NewForConfig(c.Config)
	if err != nil {
		return false, err
	}
	api := client.ConfigMaps(metav1.NamespaceDefault)
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "fleetproof-probe-"}}
	for _, kind := range slices.Concat([]metav1.TypeMeta{{APIVersion: "v1", Kind: "ConfigMap"}}, kinds) {
		probe.OwnerReferences = append(probe.OwnerReferences, metav1.OwnerReference{APIVersion: kind.APIVersion, Kind: kind.Kind, Name: "fleetproof-absent", UID: uuid.NewUUID()})
	}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience+reachTimeout)
	defer cancel()
	if probe, err = api.Create(lasting, probe, metav1.CreateOptions{}); err != nil {
		return false, err
	}
	changed := time.Now()
	gone := func(ctx context.Context) (bool, error) {
		// The collector waits twice as long after each failure to resolve a kind. A new owner makes it try at once.
		if len(kinds) > 0 && time.Since(changed) > time.Second {
			patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/metadata/ownerReferences/0/uid", "value": %q}]`, uuid.NewUUID())
			_, _ = api.Patch(ctx, probe.Name, types.JSONPatchType, patch, metav1.PatchOptions{}) // The collector's own retry follows anyway.
			changed = time.Now()
		}
		_, err := api.Get(ctx, probe.Name, metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	}
	if wait.PollUntilContextTimeout(ctx, 25*time.Millisecond, patience, true, gone) == nil {
		return true, nil
	}
	if err := api.Delete(lasting, probe.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return false, err
	}
	return true, nil
}
