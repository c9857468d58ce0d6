// Package fakes holds stand-ins for each party to a contract, one subpackage each.
//
// A fake starts from a context and a *rest.Config, and runs until the context ends. It patches
// only the fields that it owns, keeps nothing that a restart would lose, registers its types with
// a scheme of its own, and logs to the logr.Logger in the context, if there is one.
package fakes

// Fake is a running fake.
type Fake interface {
	// Idle reports whether the fake has no work queued or under way.
	Idle() bool
	// Done is closed once the context has ended and the fake has made its last request.
	Done() <-chan struct{}
}
