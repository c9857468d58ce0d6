package main

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"sync"

	"k8s.io/client-go/rest"
)

var namedVersion = regexp.MustCompile(`"resourceVersion":"\d+"`)

// loseRaces has the API server refuse the first update that names each version of an object, as it does when another
// party has just written. By chance that is rare, and so is the retry that follows, where a mutant may go astray.
func loseRaces(config *rest.Config) {
	var lost sync.Map
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodPatch && r.Method != http.MethodPut {
				return next.RoundTrip(r)
			}
			body := readAll(r.Body)
			if _, again := lost.LoadOrStore(r.URL.Path+string(namedVersion.Find(body)), true); !again {
				body = namedVersion.ReplaceAll(body, []byte(`"resourceVersion":"1"`))
			}
			r = r.Clone(r.Context())
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			return next.RoundTrip(r)
		})
	})
}
