package framework

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fleetproof/fleetproof/framework/history"
)

// ErrClusterLimit ends a run before a cell that could take the subject past Options.MaxClusters.
var ErrClusterLimit = errors.New("--max-clusters is reached")

// budget counts the clusters that the subject builds, which may cost money.
type budget struct {
	limit *int

	mu   sync.Mutex
	used int
}

func (b *budget) reserve(cases []*Case) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	wanted := Builds(cases)
	if b.limit != nil && b.used+wanted > *b.limit {
		return fmt.Errorf("%w: the subject has built %d of %d, and %s may build %d more", ErrClusterLimit, b.used, *b.limit, cases[0].ID, wanted)
	}
	b.used += wanted
	return nil
}

// spend adds any clusters that the subject was seen to build beyond a trial's reservation. An attempt that
// failed may have cost as much as one that did not, so only a random sequence, which reserves the most that it could build, gets any back.
func (b *budget) spend(t *trial) {
	var built int
	for _, version := range t.history.Hub.Versions {
		if version.Change == history.Created && slices.ContainsFunc(t.history.Actors[version.Author], func(role string) bool {
			return t.contract.Role(role).Builds == version.Kind && t.process(role) != nil
		}) {
			built++
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if built > t.Builds || t.cell.Drafted {
		b.used += built - t.Builds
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
