package tap

import (
	"io"
	"mime"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"

	"github.com/fleetproof/fleetproof/framework/history"
)

// event is one event of a watch, on its way from the API server to an actor.
type event struct {
	bookmark bool
	// change is empty for a bookmark or an error.
	change history.Change
	object []byte
	// identity is zero when it could not be read.
	identity
	// send passes it on, with its object as given.
	send func(object []byte) error
}

var changes = map[apiwatch.EventType]history.Change{apiwatch.Added: history.Created, apiwatch.Modified: history.Updated, apiwatch.Deleted: history.Removed}

// stream relays a watch in the encoding that the API server chose.
type stream struct {
	next func() (event, error)
	// expire sends the 410 with which an API server ends a watch that cannot be resumed.
	expire func()
}

func newStream(contentType string, from io.ReadCloser, to io.Writer) stream {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	info, known := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	if !known || info.StreamSerializer == nil {
		return stream{expire: func() {}, next: func() (event, error) {
			chunk := make([]byte, 32<<10)
			n, err := io.ReadAtLeast(from, chunk, 1)
			return event{send: func([]byte) error { _, err := to.Write(chunk[:n]); return err }}, err
		}}
	}
	decoder := streaming.NewDecoder(info.StreamSerializer.NewFrameReader(from), info.StreamSerializer)
	encoder := streaming.NewEncoder(info.StreamSerializer.NewFrameWriter(to), info.StreamSerializer)
	return stream{
		next: func() (event, error) {
			raw := &metav1.WatchEvent{}
			_, _, err := decoder.Decode(nil, raw)
			return event{
				bookmark: raw.Type == string(apiwatch.Bookmark), change: changes[apiwatch.EventType(raw.Type)], object: raw.Object.Raw, identity: identify(raw.Object.Raw),
				send: func(object []byte) error { raw.Object.Raw = object; return encoder.Encode(raw) },
			}, err
		},
		expire: func() {
			status := failure(http.StatusGone, metav1.StatusReasonExpired, "too old resource version (injected by fleetproof)")
			_ = restwatch.NewEncoder(encoder, info.Serializer).Encode(&apiwatch.Event{Type: apiwatch.Error, Object: status}) // The actor may have gone.
		},
	}
}
