package check

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Answer compares the API server's answer to a write with what the step expects. An error means that the answer says nothing about the subject.
func Answer(step matrix.Step, answer *record.Answer) (*reports.Failure, error) {
	err, warning := answer.Err(), strings.Join(answer.Warnings, "; ")
	// An unknown field says nothing about the rule that a scenario means to break.
	unknownField := strings.Contains(answer.Error, "strict decoding error")
	refused := apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
	says := regexp.MustCompile(step.Saying).MatchString
	switch {
	case len(answer.Dropped) > 0:
		return nil, droppedError(answer.Dropped)
	case step.Expect == matrix.Rejected && refused && step.Saying == "" && !unknownField && isUnrelated(answer):
		return nil, fmt.Errorf("the write was refused, but perhaps not for the reason that the step means; if it was, say so with saying: %w", err)
	case step.Expect == matrix.Rejected && err == nil:
		return StepFailure(step, "the API server rejects the write", "it was accepted"), nil
	case step.Expect == matrix.Rejected && refused && !unknownField && !says(answer.Error):
		return StepFailure(step, fmt.Sprintf("the API server rejects the write, saying %q", step.Saying), "it said: "+answer.Error), nil
	case step.Expect == matrix.Rejected && refused && !unknownField:
		return nil, nil
	case step.Expect == matrix.Warned && err == nil && (warning == "" || !says(warning)):
		return StepFailure(step, fmt.Sprintf("the write draws a warning, saying %q", step.Saying), "it drew "+cmp.Or(warning, "none")), nil
	case step.Expect == matrix.NotWarned && err == nil && warning != "":
		return StepFailure(step, "the write draws no warning", "it drew "+warning), nil
	case step.Expect != "" && step.Expect != matrix.Rejected && refused:
		return StepFailure(step, "the API server accepts the write", "it was rejected: "+answer.Error), nil
	case step.Optional && (apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err)):
		return nil, nil
	case err != nil:
		return nil, errors.New("the step's write failed: " + answer.Error)
	}
	return nil, nil
}

func droppedError(paths []string) error {
	err := fmt.Errorf("the API server accepted the write but did not store %s, so the subject would not be tried on that", strings.Join(paths[:min(len(paths), 5)], ", "))
	if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, "status.") }) {
		return fmt.Errorf("%w; set a status in a step of its own, with patch and status", err)
	}
	return err
}

// unrelatedRefusal matches a request that never got as far as any rule about its content.
var unrelatedRefusal = regexp.MustCompile(`cannot \w+ resource "|evaluating rule|cannot be handled as a|does not match the (expected|namespace|name)|because it is being terminated|objects that it did not make|custom resource definition is terminating`)

// isUnrelated is true for such a refusal, and for one that names only fields which a patch did not touch.
func isUnrelated(answer *record.Answer) bool {
	if unrelatedRefusal.MatchString(answer.Error) {
		return true
	}
	if len(answer.Sent) == 0 || answer.Status.Details == nil || len(answer.Status.Details.Causes) == 0 {
		return false
	}
	return !slices.ContainsFunc(answer.Status.Details.Causes, func(cause metav1.StatusCause) bool {
		// A rule on an object as a whole names no field. Between siblings, as in a range, either may be named.
		section, _, _ := strings.Cut(strings.NewReplacer("[", ".", "<nil>", "").Replace(cause.Field), ".")
		return section == "" || slices.ContainsFunc(answer.Sent, func(path string) bool { return strings.HasPrefix(path+".", section+".") })
	})
}
