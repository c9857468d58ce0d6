// Package fleet plays any number of member clusters, none of which needs an API server. Each joins,
// reports its properties and answers its Works. It needs a hub controller, real or fake, to invite it.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/placementapi"
)

// Options configure a fleet. The zero value is ready.
type Options struct {
	// FinishNamespaces empties and removes the hub's namespace of a member that has left.
	// Set it on a hub that has no namespace controller, such as envtest.
	FinishNamespaces bool
}

// Fleet is a running fleet. The commands of its Agent make a member go silent, leave, and so on.
type Fleet struct {
	*memberagent.Agent

	answering fakes.Fake
	client    client.Client
	works     loop.Indexed[*workv1beta1.Work]
	channels  loop.Cache[*clusterv1beta1.InternalMemberCluster]
}

// Start runs a fleet until ctx ends. It plays every MemberCluster on the hub.
func Start(ctx context.Context, config *rest.Config, options Options) (*Fleet, error) {
	// A key is a member's namespace on the hub.
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	f := &Fleet{client: l.Client}
	f.works = loop.Watch(l, &workv1beta1.Work{}, &workv1beta1.WorkList{}, func(before, after *workv1beta1.Work) { l.Enqueue(cmp.Or(after, before).Namespace) }).
		IndexBy(func(work *workv1beta1.Work) []string { return []string{work.Namespace} })
	f.channels = loop.Watch(l, &clusterv1beta1.InternalMemberCluster{}, &clusterv1beta1.InternalMemberClusterList{},
		func(before, after *clusterv1beta1.InternalMemberCluster) { l.Enqueue(cmp.Or(after, before).Namespace) })
	namespaces := loop.Watch(l, &corev1.Namespace{}, &corev1.NamespaceList{}, func(before, after *corev1.Namespace) { l.Enqueue(cmp.Or(after, before).Name) })

	ctx, stop := context.WithCancel(ctx)
	f.answering, err = l.Start(ctx, func(ctx context.Context, name string) (time.Duration, error) {
		cluster, isMembers := strings.CutPrefix(name, clusterv1beta1.MemberNamespace(""))
		if namespace := namespaces.Get("", name); isMembers && options.FinishNamespaces && namespace != nil && namespace.DeletionTimestamp != nil {
			return 0, client.IgnoreNotFound(f.finish(ctx, namespace))
		}
		return 0, f.answerAll(ctx, f.channels.Get(name, cluster))
	})
	if err == nil {
		f.Agent, err = memberagent.Start(ctx, config, memberagent.Options{ThroughHub: true})
	}
	if err != nil {
		stop()
		return nil, err
	}
	context.AfterFunc(ctx, stop)
	return f, nil
}

// Idle reports whether no member has anything to report or to answer.
func (f *Fleet) Idle() bool { return f.Agent.Idle() && f.answering.Idle() }

// Done is closed once the context has ended and the fleet has made its last request.
func (f *Fleet) Done() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		<-f.Agent.Done()
		<-f.answering.Done()
		close(done)
	}()
	return done
}

// SetAnswer makes a member give one answer to its Works, those that it has answered too. Healthy ends that.
func (f *Fleet) SetAnswer(ctx context.Context, cluster string, answer Answer) error {
	channel, err := f.awaitChannel(ctx, cluster, func(*clusterv1beta1.InternalMemberCluster) bool { return true })
	if err == nil {
		err = f.client.Patch(ctx, channel, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, AnswerKey, answer)))
	}
	if err == nil {
		// A Work that is written next must get the new answer.
		_, err = f.awaitChannel(ctx, cluster, func(cached *clusterv1beta1.InternalMemberCluster) bool {
			return Answer(cached.Annotations[AnswerKey]) == answer
		})
	}
	return err
}

// ReportNamespaces says which namespaces a member has. A member that has never been told says nothing of them.
func (f *Fleet) ReportNamespaces(ctx context.Context, cluster string, names []string) error {
	channel, err := f.awaitChannel(ctx, cluster, func(*clusterv1beta1.InternalMemberCluster) bool { return true })
	if err != nil {
		return err
	}
	changed := channel.DeepCopy()
	meta.SetStatusCondition(&changed.Status.Conditions, metav1.Condition{Type: placementapi.ConditionListsNamespaces, Status: metav1.ConditionTrue, Reason: "Listed", ObservedGeneration: channel.Generation})
	changed.Status.Namespaces = map[string]string{}
	for _, name := range names {
		changed.Status.Namespaces[name] = ""
	}
	return f.client.Status().Patch(ctx, changed, client.MergeFrom(channel))
}

// awaitChannel returns a copy of a member's InternalMemberCluster, once the cache has one that is as wanted.
func (f *Fleet) awaitChannel(ctx context.Context, cluster string, wanted func(*clusterv1beta1.InternalMemberCluster) bool) (channel *clusterv1beta1.InternalMemberCluster, err error) {
	if err := wait.PollUntilContextCancel(ctx, time.Millisecond, true, func(context.Context) (bool, error) {
		channel = f.channels.Get(clusterv1beta1.MemberNamespace(cluster), cluster)
		return channel != nil && wanted(channel), nil
	}); err != nil {
		return nil, fmt.Errorf("cluster %q has no InternalMemberCluster: %w", cluster, err)
	}
	return channel.DeepCopy(), nil
}
