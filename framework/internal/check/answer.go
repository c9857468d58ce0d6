package check

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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
		return nil, fmt.Errorf("the step's write failed: %w", err)
	}
	return nil, nil
}
