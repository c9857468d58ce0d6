package recorder

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
)

func TestEveryWayOfDeletingHasAnAuthor(t *testing.T) {
	at := func(seconds int) time.Time { return historytest.Now.Add(time.Duration(seconds) * time.Second) }
	for name, test := range map[string]struct {
		request record.Request
		want    string
	}{
		"by name":               {record.Request{Verb: record.VerbDelete, Name: "a", UID: "1", Removed: true}, "mine"},
		"as a collection":       {record.Request{Verb: record.VerbDelete, Started: at(-1), Finished: at(0)}, "mine"},
		"by eviction":           {record.Request{Verb: record.VerbCreate, Subresource: "eviction", Name: "a", Started: at(-1), Finished: at(0)}, "mine"},
		"another's eviction":    {record.Request{Verb: record.VerbCreate, Subresource: "eviction", Name: "b", Started: at(-1), Finished: at(0)}, ""},
		"a later collection":    {record.Request{Verb: record.VerbDelete, Started: at(1), Finished: at(1)}, ""},
		"a collection long ago": {record.Request{Verb: record.VerbDelete, Started: at(-60), Finished: at(-60)}, ""},
	} {
		versions := historytest.Parse(t, `x Pod a {}`, `x Pod a {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`, `x Pod a gone`).Versions
		test.request.Actor, test.request.Kind, test.request.Status = "mine", "Pod", http.StatusOK
		attribute(versions, []record.Request{test.request})
		NewWithT(t).Expect(versions).To(HaveExactElements(HaveField("Author", ""), HaveField("Author", test.want), HaveField("Author", test.want)), name)
	}
}
