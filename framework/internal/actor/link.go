package actor

import (
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
)

// link is an actor's access to one cluster.
type link struct {
	*tap.Actor
	cluster *testbed.Cluster
}

// links holds an actor's access to each cluster that it reaches, its home first.
type links []link

func join(name string, reached ...*testbed.Cluster) (joined links) {
	for _, cluster := range reached {
		if joined.on(cluster) == nil {
			joined = append(joined, link{cluster.Join(name), cluster})
		}
	}
	return joined
}

func (l links) on(cluster *testbed.Cluster) *tap.Actor {
	if i := slices.IndexFunc(l, func(link link) bool { return link.cluster == cluster }); i >= 0 {
		return l[i].Actor
	}
	return nil
}

func (l links) leave() {
	for _, link := range l {
		link.Leave()
	}
}

func (l links) stalled() bool {
	return slices.ContainsFunc(l, func(link link) bool { return link.Activity().Stalled })
}
