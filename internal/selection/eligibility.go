package selection

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// DefaultTimeout is how long KubeFleet bears with a silent or unhealthy cluster.
const DefaultTimeout = 5 * time.Minute

// Gate decides which registered clusters are fit for placement at one moment.
type Gate struct {
	// Open lets every registered cluster through, joined or not.
	Open bool
	// Timeout is how long a cluster may be silent or unhealthy.
	Timeout time.Duration
	Now     time.Time
}

// Admits reports whether a cluster is eligible.
func (g Gate) Admits(cluster *clusterv1beta1.MemberCluster) bool {
	if g.Open {
		return true
	}
	until, joined := EligibleUntil(cluster, g.Timeout)
	return joined && !g.Now.After(until)
}

// EligibleUntil is the moment at which a cluster drops out unless its agent reports again.
// It returns false for a cluster that is ineligible whatever the time.
func EligibleUntil(cluster *clusterv1beta1.MemberCluster, timeout time.Duration) (time.Time, bool) {
	agent := cluster.Status.Agent(clusterv1beta1.MemberAgent)
	if cluster.DeletionTimestamp != nil || agent == nil || agent.LastReceivedHeartbeat.IsZero() {
		return time.Time{}, false
	}
	healthy := meta.FindStatusCondition(agent.Conditions, clusterv1beta1.ConditionHealthy)
	if healthy == nil || !meta.IsStatusConditionTrue(agent.Conditions, clusterv1beta1.ConditionJoined) {
		return time.Time{}, false
	}
	lastGood := agent.LastReceivedHeartbeat.Time
	if healthy.Status != metav1.ConditionTrue && healthy.LastTransitionTime.Time.Before(lastGood) {
		lastGood = healthy.LastTransitionTime.Time
	}
	return lastGood.Add(timeout), true
}

// Tolerates reports whether every taint has a toleration.
func Tolerates(tolerations []placementv1alpha1.Toleration, taints []clusterv1beta1.Taint) bool {
	for _, taint := range taints {
		tolerated := slices.ContainsFunc(tolerations, func(t placementv1alpha1.Toleration) bool {
			if t.Effect != "" && t.Effect != taint.Effect {
				return false
			}
			if t.Operator == "Exists" {
				return t.Key == "" || t.Key == taint.Key
			}
			return t.Key == taint.Key && t.Value == taint.Value
		})
		if !tolerated {
			return false
		}
	}
	return true
}

// Newest is the latest creation time among clusters, eligible or not, and nil when there are none.
func Newest(clusters []*clusterv1beta1.MemberCluster) *metav1.Time {
	var newest *metav1.Time
	for _, cluster := range clusters {
		if newest == nil || newest.Before(&cluster.CreationTimestamp) {
			newest = &cluster.CreationTimestamp
		}
	}
	return newest.DeepCopy()
}
