package recorder

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// causes are the writes that were applied, by what each is known to have done.
type causes struct {
	writers            map[uint64]record.Request
	creators, removers map[string]record.Request
	// unnamed holds those whose answer names no version: deletions of collections, evictions, bindings and the like.
	unnamed []record.Request
}

// attribute relies on the tap logging the writes to one object in the order in which they were applied:
// the first to be answered with a revision made it, and later ones changed nothing.
func attribute(versions []history.Version, requests []record.Request) {
	c := causes{writers: map[uint64]record.Request{}, creators: map[string]record.Request{}, removers: map[string]record.Request{}}
	wanted := map[string]bool{"": true}
	for _, version := range versions {
		wanted[string(version.Object.GetUID())] = true
	}
	for _, request := range requests {
		switch {
		case !request.Applied() || request.Kind == "" || !wanted[request.UID]:
		case request.UID == "":
			c.unnamed = append(c.unnamed, request)
		case request.Verb == record.VerbCreate && request.Subresource == "":
			// With generateName the tap cannot order a create against other writes.
			c.creators[request.UID] = request
		case request.Removed:
			c.removers[request.UID] = request
		default:
			c.writers[request.Revision] = cmp.Or(c.writers[request.Revision], request)
		}
	}
	for i := range versions {
		cause := c.of(versions[i])
		versions[i].Author, versions[i].Sent, versions[i].Delivered = cause.Actor, cause.Started, cause.Delivered
	}
}

func (c causes) of(version history.Version) record.Request {
	uid, cause := string(version.Object.GetUID()), c.writers[version.Revision]
	switch {
	case version.Change == history.Created:
		return cmp.Or(c.creators[uid], cause)
	case version.Change == history.Removed:
		cause = c.removers[uid]
	case version.Deletes() && c.removers[uid].Deletes():
		// One request may both mark an object and remove it, as for a Pod that has no node.
		cause = cmp.Or(cause, c.removers[uid])
	}
	if cause.Actor != "" {
		return cause
	}
	// A watch delivers a version within moments of its write, so a request that ended long before did not make it.
	const longestDelay = 5 * time.Second
	for _, request := range slices.Backward(c.unnamed) {
		names := request.Kind == version.Kind && request.Namespace == version.Object.GetNamespace() && cmp.Or(request.Name, version.Object.GetName()) == version.Object.GetName()
		fits := request.Deletes() == (version.Deletes() || version.Change == history.Removed)
		if names && fits && request.Started.Before(version.At) && version.At.Sub(request.Finished) < longestDelay {
			return request
		}
	}
	return cause
}
