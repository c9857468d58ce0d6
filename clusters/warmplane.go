package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
)

// The files in a warm control plane's folder. A borrower holds borrowLock, and so does the server while it replaces the plane.
// soiled exists from the start of a loan until the plane is found clean, so it stays behind a borrower that is killed.
const (
	borrowLock     = "borrow.lock"
	warmKubeconfig = "kubeconfig"
	warmInventory  = "inventory.json"
	soiled         = "soiled"
)

// publish makes a folder offer a new control plane.
func publish(ctx context.Context, dir string, cluster *Cluster) error {
	clean, err := takeInventory(ctx, cluster.Config)
	if err == nil {
		err = errors.Join(os.MkdirAll(dir, 0o700), WriteKubeconfig(filepath.Join(dir, warmKubeconfig), cluster.Name, cluster.Config), clean.save(filepath.Join(dir, warmInventory)))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, soiled))
}

func isSoiled(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, soiled))
	return err == nil
}

// keepClean replaces the control plane whenever it is left soiled, and deletes it when the context ends.
// After an error the folder offers none.
func (w Warm) keepClean(ctx context.Context, dir string, cluster *Cluster) error {
	lock := flock.New(filepath.Join(dir, borrowLock))
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		if !isSoiled(dir) {
			return false, nil
		}
		if held, err := lock.TryLock(); !held {
			return false, err
		}
		defer func() { _ = lock.Unlock() }()
		// The borrower may have returned it clean since the first look.
		if !isSoiled(dir) {
			return false, nil
		}
		fresh, err := w.Envtest.Create(ctx, cluster.Name)
		if err != nil {
			return false, err
		}
		old := cluster
		cluster = fresh
		return false, errors.Join(old.Delete(), publish(ctx, dir, fresh))
	})
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, os.RemoveAll(dir), cluster.Delete())
}

// borrow returns neither a cluster nor an error when another has borrowed it, or it is about to be replaced.
func (w Warm) borrow(ctx context.Context, dir string) (*Cluster, error) {
	lock := flock.New(filepath.Join(dir, borrowLock))
	if held, err := lock.TryLock(); !held {
		return nil, err
	}
	if isSoiled(dir) {
		return nil, lock.Unlock()
	}
	cluster := &Cluster{Borrowed: true, ControllerManager: w.controllerManager}
	before, err := cluster.checkOut(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	cluster.Delete = func() error {
		// A plane that stays soiled is replaced, which is no fault of the run's.
		if !cluster.Soiled {
			if err := cluster.checkIn(dir, before); err != nil {
				w.say("The warm control plane is being replaced: %v.", err)
			}
		}
		return lock.Unlock()
	}
	return cluster, nil
}

// checkOut connects to a plane, if it holds what it did when it was last found clean.
func (c *Cluster) checkOut(ctx context.Context, dir string) (inventory, error) {
	before, err := loadInventory(filepath.Join(dir, warmInventory))
	if err == nil {
		c.Config, err = clientcmd.BuildConfigFromFlags("", filepath.Join(dir, warmKubeconfig))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run fleetproof down and fleetproof up for a new one", err)
	}
	c.Config.QPS = -1
	if err := os.WriteFile(filepath.Join(dir, soiled), nil, 0o600); err != nil {
		return nil, err
	}
	now, err := takeInventory(ctx, c.Config)
	if err == nil {
		err = now.checkSame(before)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, so it is being replaced", err)
	}
	return now, nil
}

// checkIn marks a plane as clean if the run has left nothing on it but its CRDs, which the next run then need not install.
func (c *Cluster) checkIn(dir string, before inventory) error {
	if err := c.restoreRoles(); err != nil {
		return err
	}
	var ours []string
	for name := range c.served {
		ours = append(ours, inventoryKey(apiextensionsv1.Resource("customresourcedefinitions"), "", name))
	}
	for _, role := range c.unaggregated {
		if key := inventoryKey(rbacv1.Resource("clusterroles"), "", role.Name); before[key] == role.ResourceVersion {
			ours = append(ours, key)
		}
	}
	now, err := takeInventory(context.Background(), c.Config)
	if err != nil {
		return err
	}
	if err := now.checkSame(before, ours...); err != nil {
		return err
	}
	if err := now.save(filepath.Join(dir, warmInventory)); err != nil {
		return err
	}
	return os.Remove(filepath.Join(dir, soiled))
}
