package tap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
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
	// Hit is called whenever something is dropped, hidden or made different.
	Hit func()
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
	write, text, possible := t.describeWrite(r, request, body)
	if !possible {
		return body
	}
	actual := *request
	if actual.ServerSide = false; request.ServerSide && write.OldObject == nil {
		// An apply is a create or an update, by whether the object is there.
		actual.Verb = record.VerbCreate
	}
	if selects(m.Change, actual) && !request.Deletes() {
		if changed := m.changeWrite(write, text, patchType(r)); changed != nil {
			if body = changed; r.Method != http.MethodPatch {
				r.Header.Set("Content-Type", runtime.ContentTypeJSON)
			}
			if request.Verb == record.VerbCreate && request.Subresource == "" {
				request.Name = identify(body).name
			}
		}
	}
	if !selects(m.Drop, actual) {
		return body
	}
	if applies, _ := m.Applies(m.Drop, write); applies {
		m.Hit()
		query := r.URL.Query()
		query.Set("dryRun", metav1.DryRunAll)
		if r.URL.RawQuery, request.DryRun = query.Encode(), true; request.Verb == record.VerbDelete {
			// Options in a body would take the place of those in the query.
			return nil
		}
	}
	return body
}

func patchType(r *http.Request) types.PatchType {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return types.PatchType(mediaType)
}

// changeWrite returns the body of a write with the change in it, or nil if that makes no difference.
// Merged into a patch, a null takes the field out of that, so the write leaves it as it is.
func (m *Mutant) changeWrite(write matrix.Write, text []byte, sort types.PatchType) []byte {
	applies, patch := m.Applies(m.Change, write)
	if !applies {
		return nil
	}
	if sort != types.JSONPatchType {
		return m.merge(text, patch)
	}
	// A list of operations has nothing to merge into, so it gets more of them. Its own tests still hold it back.
	stored := encode(write.OldObject)
	asked, _ := jsonpatch.CreateMergePatch(stored, encode(write.Object)) // Both are objects.
	changed := m.merge(asked, patch)
	if changed == nil {
		return nil
	}
	var operations []any
	_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &operations) // describeWrite has applied them.
	return encode(append(operations, operationsBetween("", write.Object, decode(merged(stored, decode(changed))))...))
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// operationsBetween returns the JSON patch that turns one object into another.
func operationsBetween(path string, from, to matrix.Object) (operations []any) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if _, kept := to[key]; !kept {
			operations = append(operations, matrix.Object{"op": "remove", "path": path + "/" + pointerEscapes.Replace(key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(to)) {
		before, wasObject := from[key].(matrix.Object)
		after, isObject := to[key].(matrix.Object)
		if at := path + "/" + pointerEscapes.Replace(key); wasObject && isObject {
			operations = append(operations, operationsBetween(at, before, after)...)
		} else if !reflect.DeepEqual(from[key], to[key]) {
			operations = append(operations, matrix.Object{"op": "add", "path": at, "value": to[key]})
		}
	}
	return operations
}

// describeWrite returns a write as a mutation's expressions see it, and its body as JSON.
// One that the API server is bound to refuse is not possible, and has no object to show them.
func (t *Tap) describeWrite(r *http.Request, request *record.Request, body []byte) (write matrix.Write, text []byte, possible bool) {
	if bytes.HasPrefix(body, protobufMagic) {
		if object, kind, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil); err == nil {
			object.GetObjectKind().SetGroupVersionKind(*kind)
			text = encode(object)
		}
	} else if text = body; !json.Valid(body) {
		text, _ = yaml.YAMLToJSON(body) // The API server refuses what is neither.
	}
	write.Object, write.Change = decode(text), string(history.Created)
	if request.Verb == record.VerbCreate && request.Subresource == "" {
		return write, text, write.Object != nil
	}
	stored, err := t.send(t.lookUp(r.Context(), r, request))
	if err != nil || stored.status != http.StatusOK {
		return write, text, write.Object != nil && (request.ServerSide || r.Method == http.MethodPut)
	}
	write.OldObject, write.Change = decode(stored.body), string(history.Updated)
	if request.Deletes() {
		write.Object, write.Change = write.OldObject, string(history.Removed)
	} else if r.Method == http.MethodPatch {
		write.Object = decode(patched(stored.body, text, patchType(r)))
	}
	return write, text, write.Object != nil
}

// patched returns what a patch makes of an object, or nil if it does not fit. An apply counts as a merge patch.
func patched(stored, patch []byte, sort types.PatchType) (result []byte) {
	if sort == types.JSONPatchType {
		if operations, err := jsonpatch.DecodePatch(patch); err == nil {
			result, _ = operations.Apply(stored)
		}
		return result
	}
	if sort == types.StrategicMergePatchType {
		if typed, err := scheme.Scheme.New((&unstructured.Unstructured{Object: decode(stored)}).GroupVersionKind()); err == nil {
			result, _ = strategicpatch.StrategicMergePatch(stored, patch, typed)
			return result
		}
	}
	return merged(stored, decode(patch))
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // It came from JSON, YAML or protobuf.
	return text
}

func decode(text []byte) (object matrix.Object) {
	_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &object) // What is no object has no fields.
	return object
}

func merged(text []byte, patch matrix.Object) []byte {
	if result, err := jsonpatch.MergePatch(text, encode(patch)); err == nil && patch != nil {
		return result
	}
	return text
}

// merge returns a text with a patch laid over it, or nil if that makes no difference.
func (m *Mutant) merge(text []byte, patch matrix.Object) []byte {
	result := merged(text, patch)
	if reflect.DeepEqual(decode(result), decode(text)) {
		return nil
	}
	m.Hit()
	return result
}

// show returns an object as the actor is to see it, or nil to hide it.
func (m *Mutant) show(kind string, text []byte, change history.Change) []byte {
	if hide, _ := m.reads(kind); hide != nil {
		if hidden, _ := m.Applies(hide, matrix.Write{Object: decode(text), Change: string(change)}); hidden {
			m.Hit()
			return nil
		}
	}
	return m.alter(kind, text, change)
}

// alter is show for an object that cannot be hidden.
func (m *Mutant) alter(kind string, text []byte, change history.Change) []byte {
	if _, mutation := m.reads(kind); mutation != nil {
		if applies, patch := m.Applies(mutation, matrix.Write{Object: decode(text), Change: string(change)}); applies {
			if result := m.merge(text, patch); result != nil {
				return result
			}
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
		// A log or a scale is not an object of the kind.
		if request.Name != "" && (request.Subresource == "" || request.Subresource == "status") {
			reply.body = m.alter(request.Kind, reply.body, history.Updated)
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
