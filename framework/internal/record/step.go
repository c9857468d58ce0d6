package record

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// Step is one step as it ran, with its expressions evaluated.
type Step struct {
	matrix.Step
	// Index is its place in the script.
	Index int
	Began Mark
	// Ended is nil if an error cut the step short. A check that did not hold is no such error.
	Ended *Mark

	// Saved holds the objects that an expectation could refer to.
	Saved matrix.Object
	// From and Until are the revisions of the first and the last state that an expectation looked at. For a write, Until is its own.
	From, Until uint64
	// Answer is the API server's, to a write.
	Answer *Answer
	// Samples holds what a metric was, each time that it was read. Their revisions only count those times.
	Samples []history.Version
	// Command is how the one that the step waited for ended.
	Command *Command
	// Awaited describes the request that an await step waited for in vain.
	Awaited string
}

// Command is the end of one.
type Command struct {
	// Ended is false if it ran out of time.
	Ended    bool
	ExitCode int
	Output   string
}

// Answer is what came back from a step's write.
type Answer struct {
	// Error is empty if the write was accepted. Status is set if the error came from the API server.
	Error    string
	Status   *metav1.Status
	Warnings []string
	// Sent holds the dotted paths that a patch set, and Dropped those of any write that the API server accepted but did not store.
	Sent, Dropped []string
}

// NewAnswer records what a client returned.
func NewAnswer(err error, warnings []string) *Answer {
	answer := &Answer{Warnings: warnings}
	if err != nil {
		answer.Error = err.Error()
	}
	if refusal := (&apierrors.StatusError{}); errors.As(err, &refusal) {
		answer.Status = &refusal.ErrStatus
	}
	return answer
}

// Err returns the error in a form that package apierrors can classify.
func (a *Answer) Err() error {
	switch {
	case a.Status != nil:
		return &apierrors.StatusError{ErrStatus: *a.Status}
	case a.Error != "":
		return errors.New(a.Error)
	}
	return nil
}
