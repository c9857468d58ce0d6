package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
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
	var target matrix.Target
	switch {
	case step.Create != nil:
		target, err = r.create(ctx, cursor, client, *step.Create)
	case step.Patch != nil:
		target, _ = check.Resolve(r.Contract.Contract, step.Patch.Target, r.saved)
		err = patch(ctx, cursor.API(client, target.Kind, target.Namespace), target.Name, *step.Patch)
	default:
		target, _ = check.Resolve(r.Contract.Contract, *step.Delete, r.saved)
		err = cursor.API(client, target.Kind, target.Namespace).Delete(ctx, target.Name, metav1.DeleteOptions{})
	}
	step.Answer = record.NewAnswer(err, warned)
	if failure, err := check.Answer(step.Step, step.Answer); failure != nil || err != nil {
		return cmp.Or(err, errCheckFailed)
	}
	// The next expectation starts at this very write, so that it sees even the quickest reaction.
	requests, err := cursor.Recorder.Drain(ctx)
	for _, request := range slices.Backward(requests) {
		if request.Actor == history.Scenario && request.Kind == target.Kind && request.Namespace == target.Namespace && request.Name == target.Name {
			cursor.reached = max(cursor.reached, cursor.Recorder.Position(request))
			break
		}
	}
	return err
}

func (r *Run) create(ctx context.Context, cursor *clusterCursor, client dynamic.Interface, create matrix.Create) (matrix.Target, error) {
	object := contract.Complete(r.Contract, create.Object)
	target := matrix.Target{Kind: object.GetKind(), Namespace: object.GetNamespace()}
	if err := cursor.Recorder.Follow(ctx, r.Contract.Kind(target.Kind)); err != nil {
		return target, err
	}
	created, err := cursor.API(client, target.Kind, target.Namespace).Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		return target, err
	}
	if target.Name = created.GetName(); create.As != "" {
		r.saved[create.As] = created.Object
	}
	return target, nil
}

func patch(ctx context.Context, api dynamic.ResourceInterface, name string, patch matrix.Patch) error {
	switch {
	case patch.Merge != nil:
		return merge(ctx, api, name, patch.Merge)
	case patch.Conditions == nil:
		return merge(ctx, api, name, matrix.Object{"status": patch.Status}, "status")
	}
	// A merge patch replaces the whole list, so it has to name the version that the others were read from.
	return retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: settle.Tick}, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
		for _, given := range patch.Conditions {
			condition := matrix.Object{"message": "", "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}
			for key, value := range given {
				condition[key] = cmp.Or(value, condition[key])
			}
			conditions = append(slices.DeleteFunc(conditions, func(other any) bool { return other.(matrix.Object)["type"] == given["type"] }), condition)
		}
		status := matrix.Settings(patch.Status).With(matrix.Settings{"conditions": conditions})
		return merge(ctx, api, name, matrix.Object{"metadata": matrix.Object{"resourceVersion": live.GetResourceVersion()}, "status": status}, "status")
	})
}

func merge(ctx context.Context, api dynamic.ResourceInterface, name string, body matrix.Object, subresource ...string) error {
	text, err := json.Marshal(body)
	if err == nil {
		_, err = api.Patch(ctx, name, types.MergePatchType, text, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}, subresource...)
	}
	return err
}
