package actor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/e2e-framework/klient/k8s"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"
	"sigs.k8s.io/e2e-framework/klient/wait/conditions"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	// podStart is added to the start budget of a deployed program.
	podStart = 2 * time.Minute
	// podPoll is how stale the state of its Pods may be.
	podPoll = 200 * time.Millisecond
)

// hopeless are the reasons for waiting that a container does not recover from by itself.
var hopeless = []string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError"}

// deployment is a program that runs in the Pods of some workloads.
type deployment struct {
	home       *testbed.Cluster
	manager    string
	set        *manifest.Set
	pods       corev1client.CoreV1Interface
	conditions *conditions.Condition
	workloads  []*unstructured.Unstructured
	// older are the leases that were there before it.
	older []coordinationv1.Lease

	mu     sync.Mutex
	polled time.Time
	seen   []corev1.Pod
	// unlisted and unread are the errors of the last poll and of the last reading of logs.
	unlisted, unread error
}

func deploy(ctx context.Context, home *testbed.Cluster, spec *matrix.Process, objects []manifest.Object) (handle, error) {
	for _, image := range spec.Images {
		// Where the backend cannot load an image, the cluster has to be able to pull it.
		if home.LoadImage == nil {
			break
		}
		if err := home.LoadImage(ctx, image); err != nil {
			return handle{}, spec.Position.Errorf("process %s: %w", spec.Name, err)
		}
	}
	client, err := resources.New(home.Admin)
	if err != nil {
		return handle{}, err
	}
	d := &deployment{home: home, manager: spec.FieldManager, pods: corev1client.NewForConfigOrDie(home.Admin), conditions: conditions.New(client)}
	if d.set, err = manifest.NewSet(home.Cluster); err != nil {
		return handle{}, err
	}
	if d.older, err = home.Leases(ctx); err != nil {
		return handle{}, err
	}
	if err := d.set.Create(ctx, objects); err != nil {
		return handle{}, errors.Join(err, d.set.Remove())
	}
	d.workloads = slices.DeleteFunc(slices.Clone(d.set.Made), func(object *unstructured.Unstructured) bool { return !subject.IsWorkload(object) })
	return handle{ended: d.ended, unready: d.unready, logs: d.logs, blind: d.blind, end: d.end}, nil
}

// end also releases the leases that its Pods held.
func (d *deployment) end(time.Duration) error {
	pods := d.poll()
	err := d.set.Remove()
	held, listErr := d.leases(context.Background(), pods)
	return errors.Join(err, listErr, d.home.Release(slices.DeleteFunc(held, func(lease tap.Lease) bool { return !heldByOneOf(pods, lease) })))
}

// leases returns those that it may hold. The field manager alone does not find them: leader
// election writes under the program's own name, whatever name its other writes are given.
func (d *deployment) leases(ctx context.Context, pods []corev1.Pod) (held []tap.Lease, err error) {
	all, err := d.home.Leases(ctx)
	// A StatefulSet's Pod may have a namesake in another namespace. The others have random names.
	unique := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.Labels[appsv1.StatefulSetPodNameLabel] != "" })
	for _, lease := range all {
		found := tap.Lease{Namespace: lease.Namespace, Name: lease.Name, Holder: ptr.Deref(lease.Spec.HolderIdentity, "")}
		beside := slices.ContainsFunc(d.workloads, func(workload *unstructured.Unstructured) bool { return workload.GetNamespace() == lease.Namespace })
		if !beside && !heldByOneOf(unique, found) && !slices.ContainsFunc(lease.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == d.manager }) {
			continue
		}
		if !slices.ContainsFunc(d.older, func(older coordinationv1.Lease) bool { return older.UID == lease.UID }) {
			found.Created = string(lease.UID)
		}
		held = append(held, found)
	}
	return held, err
}

// heldByOneOf relies on a leader's identity starting with its host name, as client-go's examples and controller-runtime have it.
func heldByOneOf(pods []corev1.Pod, lease tap.Lease) bool {
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return strings.HasPrefix(lease.Holder, pod.Name) })
}

// podSuffixes match what each kind of workload adds to its name for a Pod's. Kubernetes draws from these letters.
var podSuffixes = map[string]*regexp.Regexp{
	"Deployment":  regexp.MustCompile(`^-[b-df-hj-np-tv-xz24-9]+-[a-z0-9]{5}($|[^a-z0-9-])`),
	"DaemonSet":   regexp.MustCompile(`^-[b-df-hj-np-tv-xz24-9]{5}($|[^a-z0-9-])`),
	"StatefulSet": regexp.MustCompile(`^-\d+($|[^a-z0-9-])`),
}

// namesPodOf is false for a neighbour whose name only starts alike, and whose lease would be waited for in vain.
func namesPodOf(workload *unstructured.Unstructured, holder string) bool {
	suffix, found := strings.CutPrefix(holder, workload.GetName())
	return found && podSuffixes[workload.GetKind()].MatchString(suffix)
}

func (d *deployment) blind() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return errors.Join(d.unlisted, d.unread)
}

// poll returns the workloads' Pods.
func (d *deployment) poll() []corev1.Pod {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.polled) < podPoll {
		return d.seen
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	d.seen, d.unlisted = nil, nil
	for _, workload := range d.workloads {
		var selector metav1.LabelSelector
		fields, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) // The API server has accepted it.
		if list, err := d.pods.Pods(workload.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)}); err == nil {
			d.seen = append(d.seen, list.Items...)
		} else {
			d.unlisted = fmt.Errorf("list its Pods: %w", err)
		}
	}
	d.polled = time.Now()
	return d.seen
}

func (d *deployment) ended() string {
	for _, pod := range d.poll() {
		for _, container := range pod.Status.ContainerStatuses {
			if last := container.LastTerminationState.Terminated; last != nil || container.State.Terminated != nil {
				last = cmp.Or(last, container.State.Terminated)
				return strings.TrimSpace(fmt.Sprintf("container %s of Pod %s exited with code %d %s", container.Name, pod.Name, last.ExitCode, last.Message))
			}
		}
	}
	return ""
}

func (d *deployment) unready(ctx context.Context) (string, error) {
	pods := d.poll()
	for _, pod := range pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := container.State.Waiting; waiting != nil && slices.Contains(hopeless, waiting.Reason) {
				return "", fmt.Errorf("container %s of Pod %s is in %s (%s); list a local image under images, and give it a tag other than latest or imagePullPolicy: IfNotPresent",
					container.Name, pod.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	for _, workload := range d.workloads {
		if !d.rolledOut(ctx, workload) {
			return fmt.Sprintf("has no ready Pods for %s %s", workload.GetKind(), workload.GetName()), settle.Pause(ctx, podPoll)
		}
	}
	// A Pod is ready before it is the leader, and does nothing until then.
	held, err := d.leases(ctx, pods)
	for _, lease := range held {
		if !heldByOneOf(pods, lease) && slices.ContainsFunc(d.workloads, func(workload *unstructured.Unstructured) bool {
			return namesPodOf(workload, lease.Holder)
		}) {
			return fmt.Sprintf("waits for Lease %s/%s, which its earlier Pod %s holds", lease.Namespace, lease.Name, lease.Holder), settle.Pause(ctx, podPoll)
		}
	}
	return "", err
}

func (d *deployment) rolledOut(ctx context.Context, workload *unstructured.Unstructured) bool {
	identity := metav1.ObjectMeta{Namespace: workload.GetNamespace(), Name: workload.GetName()}
	done := d.conditions.ResourceMatch(&appsv1.Deployment{ObjectMeta: identity}, func(object k8s.Object) bool {
		live := object.(*appsv1.Deployment)
		return live.Status.ReadyReplicas >= max(ptr.Deref(live.Spec.Replicas, 1), 1)
	})
	switch workload.GetKind() {
	case "StatefulSet":
		done = d.conditions.ResourceMatch(&appsv1.StatefulSet{ObjectMeta: identity}, func(object k8s.Object) bool {
			live := object.(*appsv1.StatefulSet)
			return live.Status.ReadyReplicas >= max(ptr.Deref(live.Spec.Replicas, 1), 1)
		})
	case "DaemonSet":
		done = d.conditions.ResourceMatch(&appsv1.DaemonSet{ObjectMeta: identity}, func(object k8s.Object) bool {
			live := object.(*appsv1.DaemonSet)
			return live.Status.NumberReady >= max(live.Status.DesiredNumberScheduled, 1)
		})
	}
	ready, _ := done(ctx)
	return ready
}

func (d *deployment) logs() string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var all strings.Builder
	var unread error
	for _, pod := range d.poll() {
		for _, container := range pod.Status.ContainerStatuses {
			options := &corev1.PodLogOptions{Container: container.Name, Previous: container.RestartCount > 0}
			if text, err := d.pods.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx); err == nil {
				all.Write(text)
			} else {
				unread = fmt.Errorf("read the log of Pod %s: %w", pod.Name, err)
			}
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unread = unread
	return all.String()
}
