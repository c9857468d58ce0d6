package framework

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// write carries out a create, a patch or a delete.
func (t *trial) write(ctx context.Context, step matrix.Step) error {
	var err error
	switch {
	case step.Create != nil:
		var created *unstructured.Unstructured
		if created, err = t.hub.create(ctx, t.hub.steps, step.Create.Object); err == nil && step.Create.As != "" {
			t.saved[step.Create.As] = created.Object
		}
	case step.Patch != nil:
		err = t.patch(ctx, *step.Patch)
	default:
		target, _ := t.resolve(*step.Delete)
		err = t.hub.api(t.hub.steps, target.Kind, target.Namespace).Delete(ctx, target.Name, metav1.DeleteOptions{})
	}
	if err := t.judgeAnswer(step, err); err != nil {
		return err
	}
	// The next expectation starts at this very write, so that it sees even the quickest reaction.
	requests, err := t.hub.drain(ctx)
	for _, request := range slices.Backward(requests) {
		if request.Actor == history.Scenario {
			t.cursor = max(t.cursor, t.hub.recorder.Position(request))
			break
		}
	}
	return err
}

func (t *trial) patch(ctx context.Context, patch matrix.Patch) error {
	target, _ := t.resolve(patch.Target)
	body, subresource := patch.Merge, []string(nil)
	if patch.Status != nil {
		body, subresource = matrix.Object{"status": patch.Status}, []string{"status"}
	}
	text, err := json.Marshal(body)
	if err == nil {
		_, err = t.hub.api(t.hub.steps, target.Kind, target.Namespace).Patch(ctx, target.Name, types.MergePatchType, text,
			metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}, subresource...)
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

func (t *trial) judgeAnswer(step matrix.Step, err error) error {
	// An unknown field says nothing about the rule that a scenario means to break.
	unknownField := err != nil && strings.Contains(err.Error(), "strict decoding error")
	refused := apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
	switch {
	case step.Expect == matrix.Rejected && err == nil:
		return t.fail(step, "the API server rejects the write", "it was accepted")
	case step.Expect == matrix.Rejected && refused && !unknownField:
		return nil
	case step.Expect == matrix.Accepted && refused:
		return t.fail(step, "the API server accepts the write", "it was rejected: "+err.Error())
	case step.Optional && (apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err)):
		return nil
	case err != nil:
		return fmt.Errorf("the step's write failed: %w", err)
	}
	return nil
}
