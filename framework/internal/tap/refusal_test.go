package tap

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

func TestWhatEndsTheWaitForARetry(t *testing.T) {
	for next, ends := range map[record.Request]bool{
		{Verb: record.VerbUpdate, Subresource: "status", Status: 200}:               true,
		{Verb: record.VerbDelete, Status: 200}:                                      true,
		{Verb: record.VerbUpdate, Status: 200, Removed: true}:                       true,
		{Verb: record.VerbGet, Status: 404}:                                         true,
		{Verb: record.VerbGet, Status: 200}:                                         false,
		{Verb: record.VerbUpdate, Status: 200}:                                      false,
		{Verb: record.VerbUpdate, Subresource: "status", Status: 200, DryRun: true}: false,
	} {
		actor := &Actor{refused: map[target]record.Request{}}
		actor.noteRefusal(target{}, record.Request{Verb: record.VerbUpdate, Subresource: "status", Status: 409})
		actor.noteRefusal(target{}, next)
		NewWithT(t).Expect(len(actor.refused) == 0).To(Equal(ends), "%+v", next)
	}
}
