package testbed

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// harnessManager is the field manager of steps and of teardown.
const harnessManager = "fleetproof-scenario"

// Cluster is one cluster, set up for one contract, with a tap and a recorder on it.
type Cluster struct {
	*baseCluster
	Contract *contract.Contract
	Tap      *tap.Tap
	Recorder *recorder.Recorder
	// Steps and Cleaner, which is teardown's client, go through the tap.
	Steps   *rest.Config
	Cleaner dynamic.Interface

	// Conversion is set if a process of the subject converts between the versions of a CRD.
	Conversion *Webhook

	unlisted unlisted
	// crds are as the cluster serves them.
	crds  contract.CRDs
	setup *manifest.Set
	// aggregated is true if the aggregated ClusterRoles were filled in for the setup.
	aggregated bool
}

func open(ctx context.Context, base *baseCluster, c *plan.Case) (*Cluster, error) {
	k := &Cluster{baseCluster: base, Contract: c.Contract}
	if err := k.instrument(ctx, c); err != nil {
		return nil, errors.Join(err, k.close(true))
	}
	return k, nil
}

func (k *Cluster) instrument(ctx context.Context, c *plan.Case) (err error) {
	crds := c.Plan.FirstCRDs(c.Contract)
	// A shared cluster may serve an optional kind that the run does not, and its objects need guarding too.
	kinds := slices.DeleteFunc(slices.Clone(k.Contract.Kinds), func(kind matrix.Kind) bool {
		return !k.Has(kind) || (contract.LacksCRD(crds, kind) && !k.Shared) || k.lacks(c, kind)
	})
	if err := errors.Join(k.checkDeployable(c.Plan), k.checkVacant(ctx, c.Plan, kinds)); err != nil {
		return err
	}
	if crds, err = k.pointConversions(c, crds); err != nil {
		return err
	}
	underTest := c.Plan.IsReal(matrix.SchemaRole) && k.Contract.Owes(matrix.SchemaRole)
	if k.crds, err = k.install(ctx, k.Contract, crds, underTest); err != nil {
		return err
	}
	// What the API server makes as it starts must not pass for the run's.
	if err := k.AwaitReady(ctx); err != nil {
		return fmt.Errorf("start cluster %s: %w", k.Name, err)
	}
	if k.setup, err = manifest.NewSet(k.Cluster); err != nil {
		return err
	}
	if err := k.setup.Create(ctx, slices.Concat(k.contractSetup(c), c.Plan.SetupFor(c.Contract, k.Place))); err != nil {
		return err
	}
	if err := k.awaitControllers(ctx, c); err != nil {
		return err
	}
	if k.Tap, err = tap.Start(k.Admin, kinds); err != nil {
		return err
	}
	k.Tap.Secret = func(key string, value []byte) {
		c.Plan.Scrubber.Learn(matrix.Object{"kind": "Secret", "data": matrix.Object{key: base64.StdEncoding.EncodeToString(value)}})
	}
	if !k.Local() {
		k.Tap.Guard(subject.Adopts(c.Plan.Subject, k.Shared), k.Shared)
		for _, object := range k.setup.Made {
			k.Tap.Decide(string(object.GetUID()), true)
		}
	}
	join := func(name string) *rest.Config {
		config := k.Tap.Join(name).Config()
		config.UserAgent = harnessManager
		return config
	}
	k.Steps, k.Cleaner = join(history.Scenario), dynamic.NewForConfigOrDie(join(record.Teardown))
	k.Recorder, err = recorder.Start(ctx, k.Admin, k.Tap, slices.DeleteFunc(slices.Clone(kinds), func(kind matrix.Kind) bool { return contract.LacksCRD(crds, kind) }))
	return err
}

// awaitControllers does, or waits for, what a control plane does with new CRDs and roles.
func (k *Cluster) awaitControllers(ctx context.Context, c *plan.Case) error {
	k.aggregated = slices.ContainsFunc(c.Plan.Subject.Processes, func(p matrix.Process) bool { return p.ServiceAccount != "" }) ||
		slices.ContainsFunc(k.setup.Made, func(object *unstructured.Unstructured) bool {
			return strings.HasSuffix(object.GetKind(), "RoleBinding")
		})
	if k.aggregated {
		if err := k.AggregateRoles(ctx); err != nil {
			return err
		}
	}
	// Only a cell in which something runs makes objects that have owners.
	if !slices.ContainsFunc(c.Plan.Cases, func(other *plan.Case) bool { return other.Contract == c.Contract && len(other.Processes) > 0 }) {
		return nil
	}
	return k.AwaitCollector(ctx)
}

func (k *Cluster) contractSetup(c *plan.Case) (objects []manifest.Object) {
	for _, entry := range k.Contract.Setup {
		if kind := k.Contract.KindOf(entry.Object); entry.Cluster == k.Place && !c.Cell.Needs.WithoutSetup && (kind.Kind == "" || !k.lacks(c, kind)) {
			c.Plan.Scrubber.Learn(entry.Object)
			objects = append(objects, manifest.Object{Unstructured: contract.Complete(k.Contract, entry.Object), Source: "the setup of contract " + k.Contract.Name})
		}
	}
	return objects
}

// close leaves the setup in place on a cluster that is about to be deleted.
func (k *Cluster) close(clusterStays bool) error {
	var err error
	if k.Recorder != nil {
		if clusterStays || k.Borrowed {
			err = k.removeStartupObjects()
		}
		k.Recorder.Stop()
	}
	if k.Tap != nil {
		k.Tap.Close()
	}
	err = errors.Join(err, k.collectGarbage(context.Background(), k.Contract, false), k.endPods(context.Background(), false))
	if k.setup != nil && (clusterStays || k.Borrowed) {
		err = errors.Join(err, k.setup.Remove())
		if k.aggregated {
			err = errors.Join(err, k.AggregateRoles(context.Background()))
		}
	}
	return err
}

// API ignores the namespace of a cluster-scoped kind, so that one fixture serves kinds of either scope.
func (k *Cluster) API(client dynamic.Interface, kindName, namespace string) dynamic.ResourceInterface {
	kind := k.Contract.Kind(kindName)
	if !kind.Namespaced {
		namespace = ""
	}
	return client.Resource(kind.GroupVersionResource()).Namespace(namespace)
}

// MemberName is what the hub calls the cluster. The hub stands in for the first member.
func (k *Cluster) MemberName() string {
	if k.Built() {
		return k.Name
	}
	return strings.Replace(k.Place, matrix.Hub, matrix.Place(1), 1)
}

// Built is true for a cluster that a cell has brought up. It may go at any time, and has no history.
func (k *Cluster) Built() bool { return k.Place == matrix.OnMember }
