package clusters

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
			"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000",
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

// collectsGarbage makes an object whose owner does not exist, and sees whether it goes.
func (c *Cluster) collectsGarbage(ctx context.Context, patience time.Duration) (bool, error) {
	client, err := corev1client.NewForConfig(c.Config)
	if err != nil {
		return false, err
	}
	api := client.ConfigMaps(metav1.NamespaceDefault)
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		GenerateName:    "fleetproof-probe-",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "fleetproof-absent", UID: uuid.NewUUID()}},
	}}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience+reachTimeout)
	defer cancel()
	if probe, err = api.Create(lasting, probe, metav1.CreateOptions{}); err != nil {
		return false, err
	}
	gone := func(ctx context.Context) (bool, error) {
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
