package tap

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
)

var (
	// storageError matches how the API server passes on an error from etcd, such as that its disk is full.
	storageError = regexp.MustCompile(`(etcdserver|rpc error): [^"\x00-\x1f]*`)
	// provoked matches errors in the same words that an object's size or a webhook has caused.
	provoked = regexp.MustCompile(`too large|larger than max|webhook`)
)

// Outage says how the cluster itself first failed a request since Reset, and is empty if it has not.
func (t *Tap) Outage() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.outage
}

func (t *Tap) noteOutage(reply answer, err error) {
	var cause string
	switch {
	case err != nil && !errors.Is(err, context.Canceled):
		cause = err.Error()
	case reply.status >= http.StatusInternalServerError && !provoked.Match(reply.body):
		cause = string(storageError.Find(reply.body))
	default:
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outage = cmp.Or(t.outage, cause)
}
