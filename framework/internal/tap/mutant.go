package tap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Mutant makes a good actor misbehave.
type Mutant struct {
	matrix.Mutant
	// Applies evaluates one of its mutations on a write or an event, and returns any merge patch.
	Applies func(*matrix.Mutation, matrix.Write) (bool, matrix.Object)
}

func selects(mutation *matrix.Mutation, request record.Request) bool {
	return mutation != nil && (&Fault{Actor: request.Actor, Fault: matrix.Fault{Kind: mutation.Kind, Verb: mutation.Verb}}).selects(&request)
}

// reads returns the mutations that act on what an actor is given of a kind. Either may be nil, and so may the mutant.
func (m *Mutant) reads(kind string) (hide, change *matrix.Mutation) {
	if m == nil || kind == "" {
		return nil, nil
	}
	if m.Hide != nil && cmp.Or(m.Hide.Kind, kind) == kind {
		hide = m.Hide
	}
	if m.Change != nil && m.Change.Verb == "read" && cmp.Or(m.Change.Kind, kind) == kind {
		change = m.Change
	}
	return hide, change
}

// mutateWrite changes a request, and returns its body. One that is dropped becomes a dry run.
func (t *Tap) mutateWrite(m *Mutant, r *http.Request, request *record.Request, body []byte) []byte {
	if m == nil || !request.Writes() || (!selects(m.Drop, *request) && !selects(m.Change, *request)) {
		return body
	}
	write, text := t.describeWrite(r, request, body)
	if selects(m.Change, *request) && !request.Deletes() && bytes.HasPrefix(text, []byte("{")) {
		if applies, patch := m.Applies(m.Change, write); applies {
			// Merged into a patch, a null takes the field out of that, so the write leaves it as it is.
			if body = merged(text, patch); r.Method != http.MethodPatch {
				r.Header.Set("Content-Type", runtime.ContentTypeJSON)
			}
		}
	}
	if !selects(m.Drop, *request) {
		return body
	}
	if applies, _ := m.Applies(m.Drop, write); applies {
		query := r.URL.Query()
		query.Set("dryRun", metav1.DryRunAll)
		if r.URL.RawQuery, request.DryRun = query.Encode(), true; request.Verb == record.VerbDelete {
			// Options in a body would take the place of those in the query.
			return nil
		}
	}
	return body
}

// describeWrite returns a write as a mutation's expressions see it, and its body as JSON.
func (t *Tap) describeWrite(r *http.Request, request *record.Request, body []byte) (write matrix.Write, text []byte) {
	if bytes.HasPrefix(body, protobufMagic) {
		if object, kind, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil); err == nil {
			object.GetObjectKind().SetGroupVersionKind(*kind)
			text, _ = json.Marshal(object) // It is one of Kubernetes' own types.
		}
	} else {
		text, _ = yaml.YAMLToJSON(body) // The API server refuses what is neither.
	}
	write.Object, write.Change = decode(text), string(history.Created)
	if request.Verb == record.VerbCreate && request.Subresource == "" {
		return write, text
	}
	if stored, err := t.send(t.lookUp(r.Context(), r, request)); err == nil && stored.status == http.StatusOK {
		write.OldObject, write.Change = decode(stored.body), string(history.Updated)
		if request.Deletes() {
			write.Object, write.Change = write.OldObject, string(history.Removed)
		} else if r.Method == http.MethodPatch {
			write.Object = decode(merged(stored.body, write.Object))
		}
	}
	return write, text
}

func decode(text []byte) (object matrix.Object) {
	_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &object) // What is no object has no fields.
	return object
}

func merged(text []byte, patch matrix.Object) []byte {
	changes, _ := json.Marshal(patch) // It came from JSON or YAML.
	if result, err := jsonpatch.MergePatch(text, changes); err == nil && patch != nil {
		return result
	}
	return text
}

// show returns an object as the actor is to see it, or nil to hide it.
func (m *Mutant) show(kind string, text []byte, change history.Change) []byte {
	hide, alter := m.reads(kind)
	if hide == nil && alter == nil {
		return text
	}
	write := matrix.Write{Object: decode(text), Change: string(change)}
	if hide != nil {
		if hidden, _ := m.Applies(hide, write); hidden {
			return nil
		}
	}
	if alter != nil {
		if applies, patch := m.Applies(alter, write); applies {
			return merged(text, patch)
		}
	}
	return text
}

// mutateAnswer treats a list as the events that would have brought its items. A single object can be changed, but not hidden.
func (m *Mutant) mutateAnswer(request record.Request, reply *answer) {
	if hide, change := m.reads(request.Kind); (hide == nil && change == nil) || reply.status/100 != 2 || identify(reply.body).isStatus {
		return
	}
	reply.header.Del("Content-Length")
	if request.Verb != record.VerbList {
		if shown := m.show(request.Kind, reply.body, history.Updated); shown != nil && request.Name != "" {
			reply.body = shown
		}
		return
	}
	if body, err := mapItems(reply.body, func(item []byte) []byte { return m.show(request.Kind, item, history.Created) }); err == nil {
		reply.body = body
	}
}

// mapItems returns a list in JSON with each item replaced, or left out for nil.
func mapItems(body []byte, replace func(item []byte) []byte) ([]byte, error) {
	var list map[string]json.RawMessage
	var items []json.RawMessage
	err := json.Unmarshal(body, &list)
	if err != nil || list["items"] == nil {
		return body, err
	}
	if err := json.Unmarshal(list["items"], &items); err != nil {
		return nil, err
	}
	kept := []json.RawMessage{}
	for _, item := range items {
		if item = replace(item); item != nil {
			kept = append(kept, item)
		}
	}
	if list["items"], err = json.Marshal(kept); err != nil {
		return nil, err
	}
	return json.Marshal(list)
}
