package testbed

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// Unmet says which of the case's needs the bed's clusters do not meet, if any.
func (b *Bed) Unmet(c *plan.Case) string {
	if c.Cell.Needs.NewClusters && b.bases[0].Shared {
		return "it brings up new clusters, which this backend cannot"
	}
	for _, base := range b.bases[:1+c.Members] {
		if c.Plan.UpgradesCRDs() && !base.Local() {
			return "it upgrades CRDs, which only the envtest backend can"
		}
		if oldest := c.Cell.Needs.Kubernetes; oldest != "" {
			if have, err := version.ParseMajorMinor(base.version); err != nil || have.LessThan(version.MustParseMajorMinor(oldest)) {
				return fmt.Sprintf("it needs Kubernetes %s, and cluster %s has %s", oldest, base.Name, base.version)
			}
		}
		if slices.Contains(c.Collected, base.Place) && !base.HasControllers && !base.Local() {
			return fmt.Sprintf("it needs a garbage collector, which cluster %s lacks", base.Name)
		}
		for _, kind := range c.KindsOn(base.Place) {
			if base.lacks(c, c.Contract.Kind(kind)) {
				return fmt.Sprintf("it needs %s, which cluster %s does not serve", kind, base.Name)
			}
		}
		for _, process := range c.Processes {
			if reason := cannotRun(c, process, base); reason != "" && slices.Contains(c.HomesOf(process), base.Place) {
				return reason
			}
		}
	}
	return ""
}

func cannotRun(c *plan.Case, process *matrix.Process, base *baseCluster) string {
	contested := slices.ContainsFunc(process.Roles, func(role string) bool { return c.Contract.Role(role).ControlPlane })
	switch {
	case len(process.Manifests) > 0 && !base.HasControllers:
		return fmt.Sprintf("process %s is deployed as Pods, which cluster %s cannot run; use --backend kind or existing", process.Name, base.Name)
	case len(process.Manifests) > 0 && !base.Shared && base.Place != matrix.Hub && readsFromHub(c, process):
		return fmt.Sprintf("process %s is deployed on cluster %s, where nothing can tell it how to reach the hub; run it as a command, or use --backend existing", process.Name, base.Name)
	case subject.ServesWebhooks(process) && !base.Local():
		return fmt.Sprintf("process %s serves webhooks on loopback, which cluster %s cannot reach", process.Name, base.Name)
	case contested && base.HasControllers && !process.BuiltIn:
		return fmt.Sprintf("the controller manager of cluster %s would do the work of process %s", base.Name, process.Name)
	case process.BuiltIn && !base.HasControllers && !base.Local():
		return fmt.Sprintf("it tests the controller manager, which cluster %s lacks", base.Name)
	case !base.Bypassed(process):
	case c.MutantOf(process) != nil:
		return fmt.Sprintf("a mutant needs the tap, which process %s does not go through", process.Name)
	case slices.ContainsFunc(c.Script.Steps, func(step matrix.Step) bool {
		return slices.Contains(process.Roles, step.Restart) || (step.Fault != nil && slices.Contains(process.Roles, step.Fault.Role))
	}):
		return fmt.Sprintf("it needs the tap, which process %s does not go through", process.Name)
	}
	return ""
}

// Bypassed reports whether a process reaches this cluster without going through the tap.
func (b *baseCluster) Bypassed(process *matrix.Process) bool {
	return len(process.Manifests) > 0 || (process.BuiltIn && b.HasControllers)
}

// checkDeployable refuses a deployed program whose objects could not be told from the user's, since teardown deletes them.
func (b *baseCluster) checkDeployable(run *plan.Plan) error {
	for _, p := range run.Subject.Processes {
		switch {
		case !b.Shared || len(p.Manifests) == 0:
		case run.Topology.AllowOccupied:
			return p.Position.Errorf("process %s is deployed, so it would act on the objects that occupy cluster %s; use an empty cluster, without allowOccupied", p.Name, b.Name)
		case p.FieldManager == "manager":
			return p.Position.Errorf(`many controllers write as "manager", and teardown would delete what they make on cluster %s; give process %s a field manager of its own, or use --backend kind`, b.Name, p.Name)
		}
	}
	return nil
}

// checkVacant refuses a cluster that is in use: its own controllers would join in, and its limits are already spent.
func (b *baseCluster) checkVacant(ctx context.Context, run *plan.Plan, kinds []matrix.Kind) error {
	for _, kind := range kinds {
		if !kind.Occupies || !b.Shared || run.Topology.AllowOccupied {
			continue
		}
		list, err := dynamic.NewForConfigOrDie(b.Admin).Resource(kind.GroupVersionResource()).List(ctx, metav1.ListOptions{Limit: 1})
		if err == nil && len(list.Items) > 0 {
			return fmt.Errorf("cluster %s is in use: it has %s; choose an empty one, or set allowOccupied: true in the topology", b.Name, history.Describe(&list.Items[0]))
		} else if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func readsFromHub(c *plan.Case, process *matrix.Process) bool {
	return slices.ContainsFunc(process.Roles, func(role string) bool {
		return slices.ContainsFunc(c.Contract.Role(role).Reads, func(kind string) bool { return !c.Contract.Kind(kind).LivesOn(matrix.Place(1)) })
	})
}

// lacks reports whether the cluster does not serve a kind that the run brings no CRD for. When it cannot tell, watching the kind will say why.
func (b *baseCluster) lacks(c *plan.Case, kind matrix.Kind) bool {
	if crd, _ := contract.FindCRD(c.Plan.CRDs[c.Contract], kind); crd != nil || kind.Transient || kind.Optional || c.Plan.SetsUpCRD(kind) {
		return false
	}
	if _, asked := b.served[kind.APIVersion]; !asked {
		list, err := discovery.NewDiscoveryClientForConfigOrDie(b.Admin).ServerResourcesForGroupVersion(kind.APIVersion)
		if err != nil && !apierrors.IsNotFound(err) {
			return false
		}
		b.served[kind.APIVersion] = nil
		for i := 0; err == nil && i < len(list.APIResources); i++ {
			b.served[kind.APIVersion] = append(b.served[kind.APIVersion], list.APIResources[i].Name)
		}
	}
	return !slices.Contains(b.served[kind.APIVersion], kind.Resource)
}
