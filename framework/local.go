package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// runLocally starts a program as a process on this machine.
func (s *stage) runLocally(ctx context.Context, p *program) (runner, error) {
	debugger, addresses := s.plan.options.Debugger, map[string]string{}
	v := values{settings: s.settings, getenv: os.Getenv, harness: map[string]string{"cluster.name": p.home.memberName()}, address: func(name string) (address string, err error) {
		if addresses[name] == "" {
			addresses[name], err = process.FreeAddress()
		}
		return addresses[name], err
	}}
	running, err := process.Start(debugger.stream(p.spec.Name, p.log), func(scratch string) (_ process.Command, err error) {
		if err := s.provide(ctx, p, scratch, v.harness); err != nil {
			return process.Command{}, p.spec.Position.Errorf("process %s: %w", p.spec.Name, err)
		}
		if p.invocation, err = s.subject().resolve(p.spec, v); err != nil {
			return process.Command{}, err
		}
		own := slices.Concat(ownEnvironment(v.harness["cluster.kubeconfig"]), p.env)
		if debugger.attaches(p.spec.Name, s.subject().Dir, own, p.command) {
			// It only keeps the folder with the credentials.
			return process.Command{Arguments: []string{"sleep", "86400"}, Env: os.Environ()}, nil
		}
		// These would lead a client to the cluster that CI runs in.
		inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "KUBERNETES_SERVICE_") })
		return process.Command{Arguments: p.command, Dir: s.subject().Dir, Env: slices.Concat(inherited, own)}, nil
	})
	if err != nil {
		return runner{}, err
	}
	return runner{ended: running.Exit, end: func(grace time.Duration) error {
		if running.Stop(grace) {
			s.plan.seen.remark(fmt.Sprintf("Process %s did not exit within %s of SIGTERM, and was killed.", p.spec.Name, grace))
		}
		return nil
	}}, nil
}

// provide saves the files that a program needs, and adds the references that name them.
func (s *stage) provide(ctx context.Context, p *program, scratch string, references map[string]string) (err error) {
	faults := []error{writeAccess(scratch, "cluster", p.links[0].Config(), references)}
	for _, place := range placesIn(p.spec) {
		faults = append(faults, writeAccess(scratch, place, p.links.on(s.siteFor(place, p.home)).Config(), references))
	}
	if strings.Contains(textOf(p.spec), "${"+controllerManager+"}") {
		if !p.home.Local() {
			return fmt.Errorf("cluster %s is not one that fleetproof can run a controller manager for", p.home.Name)
		}
		references[controllerManager], err = p.home.ControllerManager(ctx)
	}
	if err == nil && len(p.spec.Webhooks) > 0 {
		p.webhooks, err = prepareWebhooks(p.home, s.plan.manifests[p.spec.Name].webhooks, scratch, references)
	}
	return errors.Join(append(faults, err)...)
}

// writeAccess saves an actor's credentials, and adds each of accessNames to references.
func writeAccess(dir, cluster string, config *rest.Config, references map[string]string) error {
	file := func(name string) string {
		references[cluster+"."+name] = filepath.Join(dir, cluster+"."+name)
		return references[cluster+"."+name]
	}
	references[cluster+".url"] = config.Host
	return errors.Join(clusters.WriteKubeconfig(file("kubeconfig"), matrix.Hub, config),
		os.WriteFile(file("tokenFile"), []byte(config.BearerToken), 0o600), os.WriteFile(file("caFile"), config.CAData, 0o600))
}

// ownEnvironment leads a client to the tap, and past any proxy.
func ownEnvironment(kubeconfig string) []string {
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
	return []string{"KUBECONFIG=" + kubeconfig, "NO_PROXY=" + direct, "no_proxy=" + direct}
}

// Controller is a subject's program as a Go function. It runs until the context ends, and may be called again.
type Controller func(ctx context.Context, config *rest.Config) error

// runInProcess gives a controller the same view as a process has. A crash ends its context and its token.
func runInProcess(ctx context.Context, controller Controller, config *rest.Config, log io.Writer) runner {
	const patience = 30 * time.Second
	ctx, cancel := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), textLogger(log)))
	done, exit := make(chan struct{}), ""
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				exit = "it panicked"
				_, _ = fmt.Fprintf(log, "panic: %v\n%s", cause, debug.Stack())
			}
		}()
		exit = fmt.Sprintf("it returned %v", controller(ctx, config))
	}()
	return runner{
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
