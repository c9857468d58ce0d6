package kind

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// providerVariable is the one that kind's own CLI reads.
const providerVariable = "KIND_EXPERIMENTAL_PROVIDER"

// Detect returns the first engine that answers, once this machine looks able to run that many clusters.
func Detect(ctx context.Context, clusters int) (Engine, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	programs := []string{docker, podman}
	switch chosen := os.Getenv(providerVariable); chosen {
	case "":
		// A docker may be only another name for Podman, on which kind's Docker provider fails. This is kind's own test.
		if version, err := (&library{program: docker}).output(ctx, "-v"); err == nil && !strings.HasPrefix(version, "Docker version") {
			programs = []string{podman, docker}
		}
	case docker, podman:
		programs = []string{chosen}
	default:
		return nil, fmt.Errorf("%s is %q; fleetproof runs kind on docker or podman", providerVariable, chosen)
	}
	var faults []error
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		engine := &library{program: program}
		err := engine.run(ctx, "info")
		if err == nil {
			return engine, checkInotify(os.DirFS("/proc/sys/fs/inotify"), clusters)
		}
		faults = append(faults, fmt.Errorf("%s is installed, but its engine does not answer; start it, or use --backend envtest: %w", program, err))
	}
	if len(faults) == 0 {
		return nil, fmt.Errorf("kind needs a container engine, and there is no %s on PATH; install one, or use --backend envtest", strings.Join(programs, " or "))
	}
	return nil, errors.Join(faults...)
}

// checkInotify refuses limits under which nodes fail with "too many open files". Only Linux has them.
func checkInotify(limits fs.FS, clusters int) error {
	var faults []error
	for _, limit := range []struct {
		name              string
		each, comfortable int
	}{{"max_user_instances", 64, 512}, {"max_user_watches", 8192, 524288}} {
		text, _ := fs.ReadFile(limits, limit.name)
		if have, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && have < limit.each*clusters {
			faults = append(faults, fmt.Errorf("fs.inotify.%s is %d, too low for %d kind clusters; run: sudo sysctl fs.inotify.%[1]s=%[4]d",
				limit.name, have, clusters, max(limit.comfortable, limit.each*clusters)))
		}
	}
	return errors.Join(faults...)
}
