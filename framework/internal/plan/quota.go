package plan

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fleetproof/fleetproof/framework/history"
)

// ErrClusterLimit ends a run before a cell that could take the subject past Options.MaxClusters.
var ErrClusterLimit = errors.New("--max-clusters is reached")

// ClusterQuota counts the clusters that the subject builds, which may cost money.
type ClusterQuota struct {
	limit *int

	mu   sync.Mutex
	used int
}

// Reserve takes what the cases may build, or refuses them all.
func (q *ClusterQuota) Reserve(cases []*Case) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	wanted := Builds(cases)
	if q.limit != nil && q.used+wanted > *q.limit {
		return fmt.Errorf("%w: the subject has built %d of %d, and %s may build %d more", ErrClusterLimit, q.used, *q.limit, cases[0].ID, wanted)
	}
	q.used += wanted
	return nil
}

// Take asks for one cluster beyond what was reserved, and reports whether the limit allows it.
func (q *ClusterQuota) Take() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	allowed := q.limit == nil || q.used < *q.limit
	if allowed {
		q.used++
	}
	return allowed
}

// Spend corrects what a batch has taken by the clusters in its history. An attempt that failed may have cost as
// much as one that did not, so only a random sequence, which reserves the most that it could build, gets any back.
func (q *ClusterQuota) Spend(c *Case, taken int, hub []history.Version) {
	var built int
	for _, version := range hub {
		if version.Change == history.Created && c.BuildsWith(version.Author, version.Kind) {
			built++
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if built > taken || c.Cell.Drafted {
		q.used += built - taken
	}
}

// BuildsWith reports whether each object of a kind that an actor creates stands for a real cluster.
func (c *Case) BuildsWith(actor, kind string) bool {
	return kind != "" && slices.ContainsFunc(c.Actors()[actor], func(role string) bool { return c.Contract.Role(role).Builds == kind && c.Player(role) != nil })
}

// Builds is how many clusters the subject builds in those of the cases that can run.
func Builds(cases []*Case) (clusters int) {
	for _, c := range cases {
		if c.Unsupported == "" {
			clusters += c.Builds
		}
	}
	return clusters
}
