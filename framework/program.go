package framework

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	v1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// stopGrace is short because some controllers stop working on SIGTERM but never exit.
const stopGrace = 300 * time.Millisecond

// program is one running process of the subject. It may outlast a cell.
type program struct {
	spec *matrix.Process
	key  string
	log  *process.Log

	invocation
	actor   *tap.Actor
	running *process.Process
	// crashed is set when a fault kills the process, which is not the subject's doing.
	crashed atomic.Bool
}

// launch starts the process. The log may be that of an earlier process of the same cell.
func launch(c *Case, spec *matrix.Process, hub *site, log *process.Log) (_ *program, err error) {
	p := &program{spec: spec, key: c.processKey(spec), log: log, actor: hub.tap.Join(spec.Name)}
	// A request can come before launch has returned.
	launched := make(chan struct{})
	defer close(launched)
	p.actor.Kill = func() { <-launched; p.crash() }
	subject, addresses := c.plan.options.Subject, map[string]string{}
	v := values{settings: c.settings, getenv: os.Getenv, harness: map[string]string{}, address: func(name string) (address string, err error) {
		if addresses[name] == "" {
			addresses[name], err = process.FreeAddress()
		}
		return addresses[name], err
	}}
	p.running, err = process.Start(log, func(scratch string) (process.Command, error) {
		if err := writeAccess(scratch, hubName, p.actor, v.harness); err != nil {
			return process.Command{}, err
		}
		p.invocation, err = subject.resolve(spec, v)
		return process.Command{Arguments: p.command, Dir: subject.Dir, Env: slices.Concat(environment(v.harness[hubName+".kubeconfig"]), p.env)}, err
	})
	if err != nil {
		p.actor.Leave()
		return nil, err
	}
	return p, nil
}

// writeAccess saves an actor's credentials, and adds each of accessNames to references.
// The kubeconfig is JSON, which is also YAML, so that a script needs no library to read it.
func writeAccess(dir, cluster string, actor *tap.Actor, references map[string]string) error {
	config := actor.Config()
	kubeconfig, err := json.Marshal(v1.Config{
		APIVersion: "v1", Kind: "Config", CurrentContext: cluster,
		Clusters:  []v1.NamedCluster{{Name: cluster, Cluster: v1.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}}},
		AuthInfos: []v1.NamedAuthInfo{{Name: actor.Name, AuthInfo: v1.AuthInfo{Token: config.BearerToken}}},
		Contexts:  []v1.NamedContext{{Name: cluster, Context: v1.Context{Cluster: cluster, AuthInfo: actor.Name}}},
	})
	faults := []error{err}
	references[cluster+".url"] = config.Host
	for name, content := range map[string][]byte{"kubeconfig": kubeconfig, "tokenFile": []byte(config.BearerToken), "caFile": config.CAData} {
		path := filepath.Join(dir, cluster+"."+name)
		references[cluster+"."+name], faults = path, append(faults, os.WriteFile(path, content, 0o600))
	}
	return errors.Join(faults...)
}

// environment is the harness's own, less what would lead a client to the cluster that CI runs in or to a proxy.
func environment(kubeconfig string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "KUBERNETES_SERVICE_") })
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
	return append(env, "KUBECONFIG="+kubeconfig, "NO_PROXY="+direct, "no_proxy="+direct)
}

func (p *program) stop(grace time.Duration) {
	p.running.Stop(grace)
	p.actor.Leave()
}

func (p *program) crash() {
	p.crashed.Store(true)
	p.stop(0)
}

// exit says how the process ended by itself, and is empty if it has not.
func (p *program) exit() string {
	if exit := p.running.Exit(); !p.crashed.Load() {
		return exit
	}
	return ""
}

// awaitReady returns once the process follows every kind that its roles read, so that a dead one passes nothing.
func (p *program) awaitReady(ctx context.Context, c *Case) error {
	subject := c.plan.options.Subject
	budget := subject.Budgets.Start + subject.ReactsWithin
	for deadline := time.Now().Add(budget); !p.crashed.Load(); {
		lacking := p.lacks(ctx, c)
		switch {
		case p.exit() != "":
			return p.spec.Position.Errorf("process %s ended while starting (%s). Its last output:\n%s", p.spec.Name, p.exit(), p.log.Tail())
		case lacking == "":
			return nil
		case time.Now().After(deadline):
			return p.spec.Position.Errorf("process %s %s after %s; if it needs longer, set budgets.start. Its last output:\n%s",
				p.spec.Name, lacking, budget, p.log.Tail())
		}
		if err := pause(ctx, tick); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) lacks(ctx context.Context, c *Case) string {
	activity := p.actor.Activity()
	// A list may be the first half of a watch. Three of them are polling.
	listsNeeded := 3
	if c.plan.options.Subject.ReactsWithin > 0 {
		listsNeeded = 1
	}
	for _, kind := range c.reads(p.spec) {
		if !watches(activity, kind) && len(activity.Lists[kind]) < listsNeeded {
			return "neither watches nor polls " + kind
		}
	}
	if p.readiness != "" {
		if _, err := fetch(ctx, p.readiness); err != nil {
			return fmt.Sprintf("is not ready (%v)", err)
		}
	}
	if p.metrics != "" {
		if _, err := p.queued(ctx); err != nil {
			return fmt.Sprintf("has no usable metrics (%v)", err)
		}
	}
	return ""
}

func watches(activity tap.Activity, kind string) bool {
	return slices.ContainsFunc(activity.Watches, func(watch tap.Watch) bool { return watch.Kind == kind })
}

// reads lists the kinds that a process has to follow for the roles that it plays in the case's contract.
func (c *Case) reads(spec *matrix.Process) []string {
	var kinds []string
	for _, role := range spec.Roles {
		kinds = append(kinds, c.contract.Role(role).Reads...)
	}
	return kinds
}
