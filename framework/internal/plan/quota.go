package plan

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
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

// Spend adds any clusters that the subject was seen to build beyond a case's reservation. An attempt that failed may
// have cost as much as one that did not, so only a random sequence, which reserves the most that it could build, gets any back.
func (q *ClusterQuota) Spend(c *Case, cell *record.Cell) {
	var built int
	for _, version := range cell.Clusters[0].Versions {
		if version.Change == history.Created && slices.ContainsFunc(cell.Actors[version.Author], func(role string) bool {
			return c.Contract.Role(role).Builds == version.Kind && c.Player(role) != nil
		}) {
			built++
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if built > c.Builds || c.Cell.Drafted {
		q.used += built - c.Builds
	}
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
