package downstream_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/downstream"
	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/withdrawer"
	"github.com/fleetproof/fleetproof/suites"
)

func init() { log.SetLogger(logr.Discard()) }

func TestTheProvisionerKeepsTheContract(t *testing.T) {
	report := suites.Verify(t, "provisioner", downstream.Run, suites.Request{Progress: os.Stderr})
	t.Log(report.Summary())
}

func newClaim() *downstream.ClusterClaim {
	claim := &downstream.ClusterClaim{}
	claim.Name = "app"
	claim.Spec.Policy = map[string]string{"apiVersion": "v1alpha1", "kind": "ClusterPlacementPolicy", "name": "app"}
	claim.Spec.Terms = []downstream.Term{{MatchLabels: map[string]string{"region": "eastus"}}}
	return claim
}

func TestAClaimIsWithdrawnOnceOurClusterJoins(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	hub, err := clusters.Envtest{Progress: os.Stderr}.Create(ctx, "hub")
	check(err)
	t.Cleanup(func() { check(hub.Delete()) })
	check(hub.InstallCRDs(ctx, apis.CRDs()))
	_, err = withdrawer.Start(ctx, hub.Config, withdrawer.Options{})
	check(err)
	_, err = memberagent.Start(ctx, hub.Config, memberagent.Options{})
	check(err)
	ended := make(chan error, 1)
	go func() { ended <- downstream.Run(ctx, hub.Config) }()
	t.Cleanup(func() { check(<-ended) })

	c, err := client.New(hub.Config, client.Options{})
	check(err)
	claim := newClaim()
	check(c.Create(ctx, claim))
	check(wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(claim), claim)
		return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	}))
}
