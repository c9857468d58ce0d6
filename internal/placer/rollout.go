package placer

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// annotationWasReady marks a Work that lacks an answer only because its apply strategy has changed. That is no licence to change its content.
const annotationWasReady = "fleetproof.dev/was-ready"

// rollout is one pass over the clusters of a placement.
type rollout struct {
	*placer
	placement placement
	index     string
	// clusters holds those that are picked or have Works, by name.
	clusters []*cluster
	picks    int
	wrote    bool
	// recheck is how long until an untrackable Work counts as ready.
	recheck time.Duration
}

type cluster struct {
	name   string
	picked bool
	// left is true once its MemberCluster is being deleted.
	left  bool
	works []*workv1beta1.Work
	// wanted is nil if it is not picked. invalid is why its overrides do not apply.
	wanted  content
	invalid error
}

// version is what the picked clusters are to have.
type version struct {
	index     string
	selected  []object
	overrides []*api.Override
}

func (p *placer) newRollout(placement placement, picks []pick, wanted version) *rollout {
	clusters := map[string]*cluster{}
	for _, pick := range picks {
		c := &cluster{name: pick.Name, picked: true}
		if m := p.members.Get("", c.name); m != nil {
			c.wanted, c.invalid = render(placement, wanted.selected, wanted.overrides, m)
			clusters[c.name] = c
		}
	}
	r := &rollout{placer: p, placement: placement, index: wanted.index, picks: len(clusters)}
	for _, work := range p.works.Under(keyOf(placement).String()) {
		name := strings.TrimPrefix(work.Namespace, clusterv1beta1.MemberNamespace(""))
		m := p.members.Get("", name)
		if clusters[name] = cmp.Or(clusters[name], &cluster{name: name, left: m == nil || m.DeletionTimestamp != nil}); work.DeletionTimestamp == nil {
			clusters[name].works = append(clusters[name].works, work)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		slices.SortFunc(clusters[name].works, func(a, b *workv1beta1.Work) int { return cmp.Compare(a.Name, b.Name) })
		r.clusters = append(r.clusters, clusters[name])
	}
	return r
}

// cluster returns one that is picked or has Works, or else nil.
func (r *rollout) cluster(name string) *cluster {
	if i := slices.IndexFunc(r.clusters, func(c *cluster) bool { return c.name == name }); i >= 0 {
		return r.clusters[i]
	}
	return nil
}

// target is how many clusters the policy asks for.
func (r *rollout) target() int {
	policy := r.placement.Spec.Policy
	if count, stated := map[string]int{api.PickN: int(policy.NumberOfClusters), api.PickFixed: len(policy.ClusterNames)}[policy.PlacementType]; stated {
		return count
	}
	return r.picks
}

func (r *rollout) scaled(budget *intstr.IntOrString) int {
	count, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(budget, intstr.FromString("25%")), r.target(), true) // The CRD checks it.
	return count
}

// advance makes the writes that the budgets allow. Removals come first, since they make room for new clusters.
func (r *rollout) advance(ctx context.Context) error {
	strategy := r.placement.Spec.Strategy
	if strategy.Type == api.External {
		return nil
	}
	if err := r.syncApplyStrategy(ctx); err != nil || r.wrote {
		return err
	}
	spare, room := r.scaled(strategy.RollingUpdate.MaxUnavailable)-r.target(), r.target()+r.scaled(strategy.RollingUpdate.MaxSurge)
	for _, c := range r.clusters {
		if r.ready(c) {
			spare++
		}
		if len(c.works) > 0 && !c.failed() && !c.left {
			room--
		}
	}
	order := slices.Concat(slices.DeleteFunc(slices.Clone(r.clusters), func(c *cluster) bool { return c.picked }),
		slices.DeleteFunc(slices.Clone(r.clusters), func(c *cluster) bool { return !c.picked }))
	for _, c := range order {
		budget := &spare
		if len(c.works) == 0 {
			budget = &room
		}
		switch free := c.current() || (len(c.works) > 0 && (c.left || c.failed() || c.unanswered())); {
		case c.invalid != nil || (!free && *budget <= 0):
			continue
		case !free:
			*budget--
		}
		if err := r.write(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) syncApplyStrategy(ctx context.Context) error {
	for _, c := range r.clusters {
		for _, work := range c.works {
			if reflect.DeepEqual(work.Spec.ApplyStrategy, r.placement.Spec.Strategy.ApplyStrategy) || c.left {
				continue
			}
			r.wrote = true
			if err := update(ctx, r.placer, work, func(work *workv1beta1.Work) {
				if work.Spec.ApplyStrategy = r.placement.Spec.Strategy.ApplyStrategy; !c.failed() && !c.unanswered() {
					metav1.SetMetaDataAnnotation(&work.ObjectMeta, annotationWasReady, "true")
				}
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// write gives a cluster the wanted Works and no others.
func (r *rollout) write(ctx context.Context, c *cluster) (err error) {
	labels := ownedBy(keyOf(r.placement))
	labels[api.LabelWorkIndex] = r.index
	for _, name := range slices.Sorted(maps.Keys(c.wanted)) {
		spec := workv1beta1.WorkSpec{Workload: workv1beta1.Workload{Manifests: c.wanted[name]}, ApplyStrategy: r.placement.Spec.Strategy.ApplyStrategy}
		switch i := slices.IndexFunc(c.works, func(work *workv1beta1.Work) bool { return work.Name == name }); {
		case err != nil:
		case i < 0:
			r.wrote = true
			err = r.create(ctx, &workv1beta1.Work{ObjectMeta: metav1.ObjectMeta{Namespace: clusterv1beta1.MemberNamespace(c.name), Name: name, Labels: labels}, Spec: spec})
		case !c.holds(c.works[i]) || c.works[i].Labels[api.LabelWorkIndex] != r.index:
			r.wrote = true
			err = update(ctx, r.placer, c.works[i], func(work *workv1beta1.Work) {
				work.Labels, work.Spec = labels, spec
				delete(work.Annotations, annotationWasReady)
			})
		}
	}
	for _, work := range c.works {
		if _, wanted := c.wanted[work.Name]; !wanted && err == nil {
			r.wrote, err = true, r.remove(ctx, work)
		}
	}
	return err
}

func (c *cluster) holds(work *workv1beta1.Work) bool {
	wanted, exists := c.wanted[work.Name]
	return exists && slices.EqualFunc(work.Spec.Workload.Manifests, wanted, func(a, b workv1beta1.Manifest) bool {
		var have, want map[string]any
		return json.Unmarshal(a.Raw, &have) == nil && json.Unmarshal(b.Raw, &want) == nil && reflect.DeepEqual(have, want)
	})
}

// current is true if the cluster has just the wanted content.
func (c *cluster) current() bool {
	return len(c.works) == len(c.wanted) && !slices.ContainsFunc(c.works, func(work *workv1beta1.Work) bool { return !c.holds(work) })
}

// available is true if each of its Works is, or has its diff reported.
func (c *cluster) available() bool {
	return len(c.works) > 0 && !slices.ContainsFunc(c.works, func(work *workv1beta1.Work) bool {
		owed := answers(work.Spec.ApplyStrategy)
		return answer(work, owed[len(owed)-1]).Status != metav1.ConditionTrue
	})
}

// answers are the conditions that a member owes, in order.
func answers(strategy *workv1beta1.ApplyStrategy) []string {
	if strategy != nil && strategy.Type == workv1beta1.ReportDiff {
		return []string{workv1beta1.ConditionDiffReported}
	}
	return []string{workv1beta1.ConditionApplied, workv1beta1.ConditionAvailable}
}

// answer returns a condition at the Work's generation, or else one with no status.
func answer(work *workv1beta1.Work, conditionType string) metav1.Condition {
	if condition := meta.FindStatusCondition(work.Status.Conditions, conditionType); condition != nil && condition.ObservedGeneration == work.Generation {
		return *condition
	}
	return metav1.Condition{}
}

func (c *cluster) failed() bool {
	return slices.ContainsFunc(c.works, func(work *workv1beta1.Work) bool {
		return slices.ContainsFunc(answers(work.Spec.ApplyStrategy), func(name string) bool { return answer(work, name).Status == metav1.ConditionFalse })
	})
}

// unanswered is true if the member has said nothing of some content.
func (c *cluster) unanswered() bool {
	return slices.ContainsFunc(c.works, func(work *workv1beta1.Work) bool {
		return answer(work, answers(work.Spec.ApplyStrategy)[0]).Status == "" && work.Annotations[annotationWasReady] == ""
	})
}

func (r *rollout) ready(c *cluster) bool {
	period := time.Duration(ptr.Deref(r.placement.Spec.Strategy.RollingUpdate.UnavailablePeriodSeconds, 60)) * time.Second
	return len(c.works) > 0 && !c.left && !slices.ContainsFunc(c.works, func(work *workv1beta1.Work) bool {
		owed := answers(work.Spec.ApplyStrategy)
		last := answer(work, owed[len(owed)-1])
		if left := time.Until(last.LastTransitionTime.Add(period)); last.Reason == api.ReasonNotTrackable && left > 0 {
			r.recheck = min(cmp.Or(r.recheck, left), left)
			return true
		}
		return last.Status != metav1.ConditionTrue
	})
}
