package actor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// runLocally starts a program as a process on this machine.
func (s *Set) runLocally(ctx context.Context, p *program) (handle, error) {
	debugger, addresses := s.current.Plan.Debugger, map[string]string{}
	v := subject.Values{Settings: s.current.Settings, Getenv: os.Getenv, Harness: map[string]string{"cluster.name": p.home.MemberName()}, Address: func(name string) (address string, err error) {
		if addresses[name] == "" {
			addresses[name], err = process.FreeAddress()
		}
		return addresses[name], err
	}}
	running, err := process.Start(debug.Stream(debugger, p.spec.Name, p.log), func(scratch string) (_ process.Command, err error) {
		if err := s.provide(ctx, p, scratch, v.Harness); err != nil {
			return process.Command{}, p.spec.Position.Errorf("process %s: %w", p.spec.Name, err)
		}
		release := *p.spec
		if s.current.Plan.HasPrevious(p.spec) && !s.upgraded {
			release = subject.AsPrevious(release)
		}
		if p.Invocation, err = subject.Resolve(s.current.Plan.Subject, &release, v); err != nil {
			return process.Command{}, err
		}
		p.Command = append(p.Command, p.arguments...)
		own := slices.Concat(ownEnvironment(v.Harness["cluster.kubeconfig"]), p.Env)
		if debug.Attaches(debugger, p.spec.Name, s.current.Plan.Subject.Dir, own, p.Command) {
			// It only keeps the folder with the credentials.
			return process.Command{Arguments: []string{"sleep", "86400"}, Env: os.Environ()}, nil
		}
		// These would lead a client to the cluster that CI runs in.
		inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "KUBERNETES_SERVICE_") })
		if p.spec.CleanEnv {
			home := filepath.Join(scratch, "home")
			inherited, err = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}, os.Mkdir(home, 0o700)
		}
		return process.Command{Arguments: p.Command, Dir: s.current.Plan.Subject.Dir, Env: slices.Concat(inherited, own), EndsDaemons: true}, err
	})
	if err != nil {
		return handle{}, err
	}
	return handle{ended: running.Exit, cpu: running.CPU, exitCode: running.ExitCode, end: func(grace time.Duration) error {
		if running.Stop(grace) {
			s.current.Plan.Observed.Remark(fmt.Sprintf("Process %s did not exit within %s of SIGTERM, and was killed.", p.spec.Name, grace))
		}
		return nil
	}}, nil
}

// provide saves the files that a program needs, and adds the references that name them.
func (s *Set) provide(ctx context.Context, p *program, scratch string, references map[string]string) (err error) {
	errs := []error{writeAccess(scratch, "cluster", p.links[0].Config(), references)}
	for _, place := range subject.PlacesIn(p.spec) {
		errs = append(errs, writeAccess(scratch, place, p.links.on(s.clusterFor(place, p.home)).Config(), references))
	}
	if strings.Contains(subject.TextOf(p.spec), "${"+subject.ControllerManager+"}") {
		if !p.home.Local() {
			return fmt.Errorf("cluster %s is not one that fleetproof can run a controller manager for", p.home.Name)
		}
		references[subject.ControllerManager], err = p.home.ControllerManager(ctx)
	}
	if err == nil && subject.ServesWebhooks(p.spec) {
		var endpoint *testbed.Webhook
		if s.current.Plan.Converter(s.current.Contract) == p.spec {
			endpoint = p.home.Conversion
		}
		p.webhooks, err = prepareWebhooks(p.home, endpoint, s.current.Plan.Manifests[p.spec.Name].Webhooks, scratch, references)
	}
	return errors.Join(append(errs, err)...)
}

// writeAccess saves an actor's credentials, and adds each of subject.AccessNames to references.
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
