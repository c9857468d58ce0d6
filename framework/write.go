package framework

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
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

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// warnings collects what the API server says beside its answer.
type warnings []string

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*w = append(*w, text)
}

// write carries out a create, a patch or a delete. Writes are strict, so that a misspelt field is an error and not quietly dropped.
func (t *trial) write(ctx context.Context, step matrix.Step) error {
	track, warned := t.track(step), warnings{}
	config := rest.CopyConfig(track.steps)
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
		target, err = t.create(ctx, track, client, *step.Create)
	case step.Patch != nil:
		target, _ = t.resolve(step.Patch.Target)
		err = patch(ctx, track.api(client, target.Kind, target.Namespace), target.Name, *step.Patch)
	default:
		target, _ = t.resolve(*step.Delete)
		err = track.api(client, target.Kind, target.Namespace).Delete(ctx, target.Name, metav1.DeleteOptions{})
	}
	if err := t.judgeAnswer(step, err, strings.Join(warned, "; ")); err != nil {
		return err
	}
	// The next expectation starts at this very write, so that it sees even the quickest reaction.
	requests, err := track.recorder.Drain(ctx)
	for _, request := range slices.Backward(requests) {
		if request.Actor == history.Scenario && request.Kind == target.Kind && request.Namespace == target.Namespace && request.Name == target.Name {
			track.cursor = max(track.cursor, track.recorder.Position(request))
			break
		}
	}
	return err
}

func (t *trial) create(ctx context.Context, track *track, client dynamic.Interface, create matrix.Create) (matrix.Target, error) {
	object := track.complete(create.Object)
	target := matrix.Target{Kind: object.GetKind(), Namespace: object.GetNamespace()}
	if err := track.recorder.Follow(ctx, t.contract.Kind(target.Kind)); err != nil {
		return target, err
	}
	created, err := track.api(client, target.Kind, target.Namespace).Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		return target, err
	}
	if target.Name = created.GetName(); create.As != "" {
		t.saved[create.As] = created.Object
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
	return retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: tick}, func() error {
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

// resolve fills in a target that names a saved object, and returns that object's UID.
func (t *trial) resolve(target matrix.Target) (matrix.Target, types.UID) {
	if !t.contract.Kind(target.Kind).Namespaced {
		target.Namespace = ""
	}
	saved, isSaved := t.saved[target.Of].(matrix.Object)
	if !isSaved {
		return target, ""
	}
	object := unstructured.Unstructured{Object: saved}
	return matrix.Target{Of: target.Of, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}, object.GetUID()
}

func (t *trial) judgeAnswer(step matrix.Step, err error, warning string) error {
	// An unknown field says nothing about the rule that a scenario means to break.
	unknownField := err != nil && strings.Contains(err.Error(), "strict decoding error")
	refused := apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
	says := regexp.MustCompile(step.Saying).MatchString
	switch {
	case step.Expect == matrix.Rejected && err == nil:
		return t.fail(step, "the API server rejects the write", "it was accepted")
	case step.Expect == matrix.Rejected && refused && !unknownField && !says(err.Error()):
		return t.fail(step, fmt.Sprintf("the API server rejects the write, saying %q", step.Saying), "it said: "+err.Error())
	case step.Expect == matrix.Rejected && refused && !unknownField:
		return nil
	case step.Expect == matrix.Warned && err == nil && (warning == "" || !says(warning)):
		return t.fail(step, fmt.Sprintf("the write draws a warning, saying %q", step.Saying), "it drew "+cmp.Or(warning, "none"))
	case step.Expect == matrix.NotWarned && err == nil && warning != "":
		return t.fail(step, "the write draws no warning", "it drew "+warning)
	case step.Expect != "" && step.Expect != matrix.Rejected && refused:
		return t.fail(step, "the API server accepts the write", "it was rejected: "+err.Error())
	case step.Optional && (apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err)):
		return nil
	case err != nil:
		return fmt.Errorf("the step's write failed: %w", err)
	}
	return nil
}
