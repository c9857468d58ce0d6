package teardown

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestTeardownStripsOnlyFinalizersThatAreKnownNotToBeTheSubjects(t *testing.T) {
	versions := historytest.Parse(t,
		`scenario Thing a {metadata: {finalizers: [steps]}}`,
		`mine Thing a {metadata: {finalizers: [steps, subjects]}}`,
		`unknown Thing a {metadata: {finalizers: [steps, subjects, strangers]}}`,
	).Versions
	versions[2].Author = ""
	for strip, want := range map[bool][]string{false: {"subjects", "strangers"}, true: nil} {
		options := plan.Options{Subject: subject.Subject{Subject: &matrix.Subject{StripFinalizers: strip}}}
		s := Cleaner{Case: &plan.Case{Plan: &plan.Plan{Options: options}, Processes: []*matrix.Process{{Name: "mine"}}}}
		protects, object := s.subjectFinalizers(versions, false), versions[2].Object
		var kept []string
		for _, finalizer := range object.GetFinalizers() {
			if protects(object.GetUID(), finalizer) {
				kept = append(kept, finalizer)
			}
		}
		NewWithT(t).Expect(kept).To(Equal(want), "stripFinalizers: %t", strip)
	}
}
