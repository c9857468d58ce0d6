package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetproof/fleetproof/clusters"
)

// mostPlanes bounds a slip of the finger: each takes some 300 MB.
const mostPlanes = 16

func bindWarm(command *cobra.Command) *clusters.Warm {
	warm := &clusters.Warm{Envtest: clusters.Envtest{Progress: os.Stderr}}
	command.Flags().StringVar(&warm.Version, "kubernetes-version", "", "a `release` such as 1.33 or 1.33.4")
	command.PreRunE = func(*cobra.Command, []string) error { return warm.Check() }
	return warm
}

func upCommand() *cobra.Command {
	command := &cobra.Command{Use: "up", Short: "Keep a control plane warm, for runs on envtest to borrow", Args: cobra.NoArgs}
	warm := bindWarm(command)
	foreground := command.Flags().Bool("foreground", false, "stay in the foreground until interrupted")
	planes := command.Flags().Int("planes", 1, "keep `N` of them, for several workers or member clusters")
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch running := warm.Planes(); {
		case *planes < 1 || *planes > mostPlanes:
			return fmt.Errorf("--planes is from 1 to %d, not %d", mostPlanes, *planes)
		case *foreground:
			return warm.Serve(command.Context(), *planes)
		case running == 0:
			if err := detach(command.Context(), warm, *planes); err != nil {
				return err
			}
		case running != *planes && command.Flags().Changed("planes"):
			return fmt.Errorf("%d are warm already; run fleetproof down first", running)
		}
		say(command, "Warm control planes: %d. fleetproof down ends them.\n", warm.Planes())
		return nil
	}
	return command
}

// detach starts a server in a session of its own, and returns once it is ready.
func detach(ctx context.Context, warm *clusters.Warm, planes int) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A pipe would keep whoever reads this program's output waiting for the server's end.
	log, err := os.CreateTemp("", "fleetproof-up-")
	if err != nil {
		return err
	}
	defer func() { _, _ = log.Close(), os.Remove(log.Name()) }()
	server := exec.Command(self, "up", "--foreground", "--planes", strconv.Itoa(planes)) //nolint:gosec,noctx // It is this program, and has to outlive it.
	if warm.Version != "" {
		server.Args = append(server.Args, "--kubernetes-version", warm.Version)
	}
	server.Stdout, server.Stderr, server.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := server.Start(); err != nil {
		return err
	}
	ctx, ended := context.WithCancel(ctx)
	go func() { _ = server.Wait(); ended() }()
	if wait.PollUntilContextCancel(ctx, 50*time.Millisecond, false, func(context.Context) (bool, error) { return warm.Planes() > 0, nil }) != nil {
		_ = server.Process.Signal(syscall.SIGTERM)
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("the control plane did not come up:\n%s", output)
	}
	return nil
}

func downCommand() *cobra.Command {
	command := &cobra.Command{Use: "down", Short: "End the control planes that up started", Args: cobra.NoArgs}
	warm := bindWarm(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		stopped, err := warm.Stop(command.Context())
		if err == nil && !stopped {
			say(command, "No control plane was warm.\n")
		}
		return err
	}
	return command
}
