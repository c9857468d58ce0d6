package tap

import (
	"testing"
	"time"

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
		actor := &Actor{refused: map[target]refusal{}}
		actor.noteRefusal(target{}, record.Request{Verb: record.VerbUpdate, Subresource: "status", Status: 409})
		actor.noteRefusal(target{}, next)
		NewWithT(t).Expect(len(actor.refused) == 0).To(Equal(ends), "%+v", next)
	}
}

func TestRefusalsInARowAreCountedForEachObject(t *testing.T) {
	actor, began := &Actor{tap: &Tap{}, refused: map[target]refusal{}}, time.Now()
	at := func(second int) time.Time { return began.Add(time.Duration(second) * time.Second) }
	for second, answer := range []struct {
		name   string
		status int
	}{{"a", 409}, {"b", 409}, {"a", 503}, {"b", 409}, {"b", 200}, {"b", 409}, {"a", 409}, {"c", 409}, {"c", 200}} {
		actor.noteRefusal(target{name: answer.name}, record.Request{Verb: record.VerbUpdate, Status: answer.status, Finished: at(second)})
	}
	g, activity := NewWithT(t), actor.Activity()
	g.Expect(activity.Streaks).To(ConsistOf(Streak{3, at(6)}, Streak{1, at(5)}))
	g.Expect(activity.LastRefusal).To(Equal(at(5)))
}
