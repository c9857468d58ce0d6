// Package memberagent plays the agents of member clusters, which need not exist:
// it joins, sends heartbeats, reports properties and leaves.
package memberagent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/workapplier"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// conditionSilent marks an agent that was told to go silent, so that a restart does not revive it.
const conditionSilent = "fleetproof.dev/Silent"

// Options configure an agent. The zero value joins every MemberCluster as soon as it is registered.
type Options struct {
	// ThroughHub reports on each cluster's InternalMemberCluster, as a real agent does. Set it when
	// a hub controller runs. Otherwise the agent writes the MemberCluster's status itself.
	ThroughHub bool
	// ManualJoin leaves each cluster unjoined until Join is called.
	ManualJoin bool
	// Cluster limits the agent to one cluster. Empty means all.
	Cluster string
	// Member, if set, is that cluster's own API server. Each heartbeat then reports whether it answers.
	Member *rest.Config
	// ApplyWork also runs a work applier for that cluster, as package workapplier does alone.
	ApplyWork bool
}

// Agent is a running member agent.
type Agent struct {
	fakes.Fake

	options Options
	client  client.Client
	// member is nil unless there is a real cluster to check.
	member rest.Interface
	// find returns the cached object that a cluster's reports go on, or nil.
	find func(cluster string) *channel
}

// channel is a MemberCluster or an InternalMemberCluster, as far as the agent cares.
type channel struct {
	object   client.Object
	reported *clusterv1beta1.Reported
	period   int32
	leave    bool
}

// Start runs an agent until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (*Agent, error) {
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	a := &Agent{options: options, client: l.Client}
	if options.Member != nil {
		member, err := discovery.NewDiscoveryClientForConfig(options.Member)
		if options.Cluster == "" || err != nil {
			return nil, cmp.Or(err, errors.New("an agent with a member cluster needs that cluster's name"))
		}
		a.member = member.RESTClient()
	}
	if options.ThroughHub {
		a.find = watchInternal(l)
	} else {
		a.find = watchMembers(l)
	}
	ctx, stop := context.WithCancel(ctx)
	if a.Fake, err = l.Start(ctx, a.reconcile); err == nil && options.ApplyWork {
		var applier fakes.Fake
		applier, err = workapplier.Start(ctx, config, workapplier.Options{Cluster: options.Cluster, Member: options.Member})
		a.Fake = halves{a.Fake, applier}
	}
	if err != nil {
		stop()
		return nil, err
	}
	context.AfterFunc(ctx, stop)
	return a, nil
}

// halves is two fakes that run as one.
type halves [2]fakes.Fake

func (h halves) Idle() bool { return h[0].Idle() && h[1].Idle() }

func (h halves) Done() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		<-h[0].Done()
		<-h[1].Done()
		close(done)
	}()
	return done
}

func watchInternal(l *loop.Loop[string]) func(string) *channel {
	cache := loop.Watch(l, &clusterv1beta1.InternalMemberCluster{}, &clusterv1beta1.InternalMemberClusterList{},
		func(before, after *clusterv1beta1.InternalMemberCluster) { l.Enqueue(cmp.Or(after, before).Name) })
	return func(cluster string) *channel {
		found := cache.Get(clusterv1beta1.MemberNamespace(cluster), cluster)
		if found == nil {
			return nil
		}
		return &channel{found, &found.Status.Reported, found.Spec.HeartbeatPeriodSeconds, found.Spec.State == clusterv1beta1.StateLeave}
	}
}

func watchMembers(l *loop.Loop[string]) func(string) *channel {
	cache := loop.Watch(l, &clusterv1beta1.MemberCluster{}, &clusterv1beta1.MemberClusterList{},
		func(before, after *clusterv1beta1.MemberCluster) { l.Enqueue(cmp.Or(after, before).Name) })
	return func(cluster string) *channel {
		found := cache.Get("", cluster)
		if found == nil {
			return nil
		}
		return &channel{found, &found.Status.Reported, found.Spec.HeartbeatPeriodSeconds, found.DeletionTimestamp != nil}
	}
}

func (a *Agent) reconcile(ctx context.Context, cluster string) (time.Duration, error) {
	channel := a.find(cluster)
	if channel == nil || cmp.Or(a.options.Cluster, cluster) != cluster {
		return 0, nil
	}
	change, next := a.due(channel)
	if change == nil {
		return next, nil
	}
	return 0, client.IgnoreNotFound(a.write(ctx, channel.object, a.withHealth(ctx, change)))
}

// withHealth adds to a report whether the member cluster answers.
func (a *Agent) withHealth(ctx context.Context, change func(*report)) func(*report) {
	if a.member == nil {
		return change
	}
	// A cluster that is paused hangs, and does not refuse.
	err := a.member.Get().AbsPath("/healthz").Timeout(2 * time.Second).MaxRetries(0).Do(ctx).Error()
	return func(r *report) {
		if change(r); err != nil {
			r.set(clusterv1beta1.ConditionHealthy, metav1.ConditionFalse, "InternalMemberClusterUnhealthy", 0)
		} else {
			r.set(clusterv1beta1.ConditionHealthy, metav1.ConditionTrue, "InternalMemberClusterHealthy", 0)
		}
	}
}

// due returns the report that the agent owes now, or else how long until it owes one.
func (a *Agent) due(channel *channel) (func(*report), time.Duration) {
	entry := cmp.Or(channel.reported.Agent(clusterv1beta1.MemberAgent), &clusterv1beta1.AgentStatus{})
	joined := meta.FindStatusCondition(entry.Conditions, clusterv1beta1.ConditionJoined)
	isJoined := joined != nil && joined.Status == metav1.ConditionTrue
	askedAgain := joined != nil && a.options.ThroughHub && joined.ObservedGeneration < channel.object.GetGeneration()
	switch {
	case meta.IsStatusConditionTrue(entry.Conditions, conditionSilent):
	case channel.leave:
		if joined == nil || isJoined {
			return (*report).leave, 0
		}
	case isJoined:
		wait := time.Until(entry.LastReceivedHeartbeat.Add(time.Duration(max(channel.period, 1)) * time.Second))
		if wait > 0 && !askedAgain {
			return nil, wait
		}
		return (*report).beat, 0
	case !a.options.ManualJoin && (joined == nil || askedAgain):
		return (*report).join, 0
	}
	return nil, 0
}
