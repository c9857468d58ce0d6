package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/examples/hcp/placement"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

// actor is a good program for roles that have no fake to wrap. A control shows that it passes each cell that catches its mutants.
type actor struct {
	roles   []string
	cluster string
	run     framework.Controller
}

var actors = []actor{
	// kube-controller-manager cannot be wrapped from inside, and waits five seconds before each sweep.
	{[]string{"namespace-controller"}, matrix.OnEach, sweepNamespaces},
	{[]string{"placer"}, matrix.Hub, relayPlacements},
	{[]string{"hcp-placer", "hcp-creator"}, matrix.Hub, placement.Run},
}

func actorFor(role string) (actor, bool) {
	if i := slices.IndexFunc(actors, func(a actor) bool { return slices.Contains(a.roles, role) }); i >= 0 {
		return actors[i], true
	}
	return actor{}, false
}

// cast puts the actor in the subject, in place of any process with its roles.
func (a actor) cast(subject *matrix.Subject) {
	process := matrix.Process{Name: a.roles[0], Roles: a.roles, Cluster: a.cluster, Command: []string{"${fleetproof.executable}", "actor", a.roles[0]}}
	subject.Processes = append(slices.DeleteFunc(subject.Processes, func(p matrix.Process) bool { return slices.Contains(p.Roles, a.roles[0]) }), process)
	subject.Settings, subject.Contracts = subject.Settings.With(matrix.Settings{"sweepDelay": "100ms", "recheckDelay": "500ms"}), nil
}

func act(ctx context.Context, role string) error {
	a, exists := actorFor(role)
	if !exists {
		return fmt.Errorf("no actor plays %s", role)
	}
	config, err := configIn("KUBECONFIG")
	if err == nil {
		err = becomeMutant(ctx, config)
	}
	if err != nil {
		return err
	}
	return a.run(ctx, config)
}

// configIn loads the kubeconfig that an environment variable names.
func configIn(name string) (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv(name))
	if err == nil {
		config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	}
	return config, err
}
