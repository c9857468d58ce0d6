package draft

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// invocation is how the operator is started. Its paths start from the working directory.
type invocation struct {
	command []string
	crdPath string
	Env     map[string]string
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func newInvocation(options Options) (invocation, error) {
	if len(options.Command) == 0 {
		return invocation{}, errors.New("give the operator's command after --")
	}
	env := map[string]string{}
	for _, entry := range options.Env {
		name, value, given := strings.Cut(entry, "=")
		switch {
		case !variableName.MatchString(name):
			return invocation{}, fmt.Errorf("--env takes NAME or NAME=VALUE, and %q is no name of a variable", name)
		case !given && os.Getenv(name) == "":
			return invocation{}, fmt.Errorf("--env %s: that variable is not set", name)
		case !given:
			// The value may be a credential, so it stays out of the file.
			value = "${" + name + "}"
		}
		env[name] = value
	}
	return invocation{options.Command, options.CRDs, env}, nil
}

// Program is the name of the operator's.
func (i invocation) Program() string { return filepath.Base(i.command[0]) }

// HasMetrics is true if the operator is told where to serve them.
func (i invocation) HasMetrics() bool {
	return strings.Contains(fmt.Sprint(i.command, i.Env), "${address.metrics}")
}

// Command returns the command for a subject file in a folder, which is where the operator then runs.
func (i invocation) Command(dir string) []string {
	command := slices.Clone(i.command)
	for n, word := range command {
		flag, path := "", word
		if before, after, joined := strings.Cut(word, "="); joined && strings.HasPrefix(word, "-") {
			flag, path = before+"=", after
		}
		// A bare word that happens to name a file is more likely a subcommand, or a program on the PATH.
		looksLikePath := strings.Contains(path, "/") || (n > 0 && strings.Contains(path, "."))
		if _, err := os.Stat(path); err == nil && looksLikePath {
			command[n] = flag + from(dir, path)
		}
	}
	return command
}

// CRDs returns their path for a subject file in a folder, or "".
func (i invocation) CRDs(dir string) string {
	if i.crdPath == "" {
		return ""
	}
	return from(dir, i.crdPath)
}

// from returns a path as a subject file in a folder has to give it.
func from(dir, path string) string {
	if !filepath.IsAbs(path) {
		// Abs fails only with no working directory, and the path then stays.
		dir, _ = filepath.Abs(dir)
		absolute, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(dir, absolute); err == nil {
			path = strings.Replace("./"+relative, "./../", "../", 1)
		}
	}
	return strings.ReplaceAll(path, "${", "$${")
}
