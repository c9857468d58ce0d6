package binaries

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var stagingModule = regexp.MustCompile(`(?m)^\s*(k8s\.io/\S+) => \./staging/`)

// fromModules builds a program with the Go toolchain, which takes minutes. Kubernetes points its
// staging modules at folders of its own tree, so a scratch module replaces each with its release.
// etcd comes at the version that this Kubernetes requires.
func fromModules(ctx context.Context, dir, program string, version pin) error {
	env := []string{"GOWORK=off", "GOFLAGS=-mod=mod -buildvcs=false", "CGO_ENABLED=0"}
	goMod := "module scratch\n\ngo 1.25\n\nrequire k8s.io/kubernetes v" + version.kubernetes + "\n"
	goModPath := filepath.Join(dir, "go.mod")
	if err := os.WriteFile(goModPath, []byte("module scratch\n"), 0o600); err != nil {
		return err
	}
	output, err := run(ctx, dir, env, "go", "mod", "download", "-json", "k8s.io/kubernetes@v"+version.kubernetes)
	if err != nil {
		return err
	}
	var module struct{ GoMod string }
	if err := json.Unmarshal(output, &module); err != nil {
		return err
	}
	upstream, err := os.ReadFile(module.GoMod)
	if err != nil {
		return err
	}
	minorAndPatch := strings.TrimPrefix(version.kubernetes, "1.")
	for _, match := range stagingModule.FindAllStringSubmatch(string(upstream), -1) {
		goMod += fmt.Sprintf("replace %[1]s => %[1]s v0.%[2]s\n", match[1], minorAndPatch)
	}
	if err := os.WriteFile(goModPath, []byte(goMod), 0o600); err != nil {
		return err
	}
	pkg := "k8s.io/kubernetes/cmd/" + program
	if program == Etcd {
		pkg = "go.etcd.io/etcd/server/v3"
	}
	// Without these the API server reports v0.0.0.
	minor, _, _ := strings.Cut(minorAndPatch, ".")
	stamp := fmt.Sprintf("-s -w -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]s",
		"k8s.io/component-base/version", version.kubernetes, minor)
	_, err = run(ctx, dir, env, "go", "build", "-ldflags", stamp, "-o", filepath.Join("bin", program), pkg)
	return err
}
