package process

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// Interruptible returns a context that ends at SIGINT or SIGTERM, with that as its cause.
// A second signal kills the program, and the leashes then end its children.
func Interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			cancel(fmt.Errorf("interrupted by signal: %s", received))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
