package actor

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/internal/subject"
)

// runInProcess gives a controller the same view as a process has. A crash ends its context and its token.
func runInProcess(ctx context.Context, controller subject.Controller, config *rest.Config, log io.Writer) handle {
	const patience = 30 * time.Second
	ctx, cancel := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), textLogger(log)))
	done, exit := make(chan struct{}), ""
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				exit = "it panicked" + restartHint(cause)
				_, _ = fmt.Fprintf(log, "panic: %v\n%s", cause, debug.Stack())
			}
		}()
		err := controller(ctx, config)
		exit = fmt.Sprintf("it returned %v%s", err, restartHint(err))
	}()
	return handle{
		ended: func() string {
			select {
			case <-done:
				return exit
			default:
				return ""
			}
		},
		end: func(time.Duration) error {
			cancel()
			select {
			case <-done:
				return nil
			case <-time.After(patience):
				return fmt.Errorf("the controller has not returned %s after its context ended", patience)
			}
		},
	}
}

// restartHint explains controller-runtime's refusal to use a controller's name twice in one process.
func restartHint(cause any) string {
	if !strings.Contains(fmt.Sprint(cause), "Controller names must be unique") {
		return ""
	}
	return "; the function is called again for each restart, so give the manager Options{Controller: config.Controller{SkipNameValidation: ptr.To(true)}}"
}
