package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/matrix"
)

// warnings collects what the API server says beside its answer.
type warnings []string

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*w = append(*w, text)
}

// write carries out a create, a patch or a delete. Writes are strict, so that a misspelt field is an error and not quietly dropped.
func (r *Run) write(ctx context.Context, step *record.Step) error {
	cursor, warned := r.cursor(step.Step), warnings{}
	config := rest.CopyConfig(cursor.Steps)
	if config.WarningHandlerWithContext = &warned; step.User != nil {
		config.Impersonate = rest.ImpersonationConfig{UserName: step.User.Name, Groups: step.User.Groups}
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	target, sent, stored, err := r.send(ctx, cursor, client, step.Step)
	if step.Answer = record.NewAnswer(err, warned); step.Patch != nil {
		step.Answer.Sent = match.Paths(sent)
	}
	if err == nil && stored != nil {
		step.Answer.Dropped = slices.DeleteFunc(r.dropped(sent, stored), func(path string) bool { return r.showsDrop(step.Step, path) })
	}
	if failure, err := check.Answer(step.Step, step.Answer); failure != nil || err != nil {
		return cmp.Or(err, errCheckFailed)
	}
	// The next expectation starts at this very write, so that it sees even the quickest reaction.
	requests, err := cursor.Recorder.Drain(ctx)
	for _, request := range slices.Backward(requests) {
		if request.Actor == history.Scenario && request.Kind == target.Kind && request.Namespace == target.Namespace && request.Name == target.Name {
			cursor.reached = max(cursor.reached, cursor.Recorder.Position(request))
			step.Until = cursor.reached
			break
		}
	}
	return err
}

// send returns what a write was aimed at, the fields that it set, and the object that came back.
func (r *Run) send(ctx context.Context, cursor *clusterCursor, client dynamic.Interface, step matrix.Step) (target matrix.Target, sent matrix.Object, stored *unstructured.Unstructured, err error) {
	if step.Create != nil {
		kind := r.Contract.KindOf(step.Create.Object).Kind
		object := contract.Complete(r.Contract, r.asKubectl(step, kind, step.Create.Object))
		stored, err = r.create(ctx, cursor, client, object)
		if target = (matrix.Target{Kind: kind, Namespace: object.GetNamespace()}); err == nil {
			if target.Name = stored.GetName(); step.Create.As != "" {
				r.saved[step.Create.As] = stored.Object
			}
		}
		return target, object.Object, stored, err
	}
	if target = ptr.Deref(step.Delete, target); step.Patch != nil {
		target = step.Patch.Target
	}
	if target, _ = check.Resolve(r.Contract.Contract, target, r.saved); r.Contract.Kind(target.Kind).Namespaced {
		target.Namespace = cmp.Or(target.Namespace, metav1.NamespaceDefault)
	}
	api := cursor.API(client, target.Kind, target.Namespace)
	if step.Patch != nil {
		change := *step.Patch
		change.Merge = r.asKubectl(step, target.Kind, change.Merge)
		sent, stored, err = patch(ctx, api, target.Name, change)
		return target, sent, stored, err
	}
	// This is kubectl's policy. Left to itself, the API server would orphan a Job's Pods.
	return target, nil, nil, api.Delete(ctx, target.Name, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)})
}

// asKubectl reads yes and no as kubectl does, unless the step may be after the refusal of just such a text.
func (r *Run) asKubectl(step matrix.Step, kind string, fields matrix.Object) matrix.Object {
	if step.Expect == matrix.Rejected {
		return fields
	}
	return match.WithBooleans(fields, func() *match.Schema { return r.Schemas(kind) })
}

// create writes an object in the version that it gives, which need not be the contract's.
func (r *Run) create(ctx context.Context, cursor *clusterCursor, client dynamic.Interface, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	kind := r.Contract.KindOf(object.Object)
	if err := cursor.Recorder.Follow(ctx, kind); err != nil {
		return nil, err
	}
	resource := object.GroupVersionKind().GroupVersion().WithResource(kind.Resource)
	created, err := client.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if apierrors.IsNotFound(err) && object.GetAPIVersion() != kind.APIVersion {
		err = fmt.Errorf("apiVersion %s: %w", object.GetAPIVersion(), err)
	}
	return created, err
}

// showsDrop is true if a write is there to show what the API server drops: it expects to be accepted, and the next step looks at that part of the object.
func (r *Run) showsDrop(step matrix.Step, path string) bool {
	next := len(r.cell.Steps) + 1
	if step.Expect != matrix.Accepted || next == len(r.Script.Steps) || r.Script.Steps[next].Expectation() == nil {
		return false
	}
	section, _, _ := strings.Cut(path, ".")
	_, looks := r.Script.Steps[next].Expectation().Match[section]
	return looks
}

// dropped lists what a write set and the API server did not keep. A subject's own webhook may take out any field, as a scenario may want to show.
func (r *Run) dropped(sent matrix.Object, stored *unstructured.Unstructured) []string {
	paths := match.Dropped(match.AsStored(stored.GroupVersionKind(), sent), stored.Object)
	if slices.ContainsFunc(r.Processes, func(p *matrix.Process) bool { return len(p.Webhooks)+len(p.Manifests) > 0 }) {
		return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "status.") })
	}
	return paths
}

func patch(ctx context.Context, api dynamic.ResourceInterface, name string, patch matrix.Patch) (sent matrix.Object, stored *unstructured.Unstructured, err error) {
	merge := func(subresource ...string) error {
		text, err := json.Marshal(sent)
		if err == nil {
			stored, err = api.Patch(ctx, name, types.MergePatchType, text, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}, subresource...)
		}
		return err
	}
	switch {
	case patch.Merge != nil:
		sent = patch.Merge
		err = merge()
	case patch.Conditions == nil:
		sent = matrix.Object{"status": patch.Status}
		err = merge("status")
	default:
		// A merge patch replaces the whole list, so it has to name the version that the others were read from.
		err = retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: settle.Tick}, func() error {
			live, err := api.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			status := matrix.Settings(patch.Status).With(matrix.Settings{"conditions": withConditions(live, patch.Conditions)})
			sent = matrix.Object{"metadata": matrix.Object{"resourceVersion": live.GetResourceVersion()}, "status": matrix.Object(status)}
			return merge("status")
		})
	}
	return sent, stored, err
}

func withConditions(live *unstructured.Unstructured, changed []matrix.Object) []any {
	conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
	for _, given := range changed {
		condition := matrix.Object{"message": "", "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}
		for key, value := range given {
			condition[key] = cmp.Or(value, condition[key])
		}
		conditions = append(slices.DeleteFunc(conditions, func(other any) bool { return other.(matrix.Object)["type"] == given["type"] }), condition)
	}
	return conditions
}
