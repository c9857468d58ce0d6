package subject

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Describe checks that each process can be found, and takes the digest of its program and of any script that it names.
// With previous it also covers their previous releases.
func Describe(s Subject, settings matrix.Settings, previous bool) (reports.Subject, error) {
	version, err := Placeholders(settings, nil).Expand(s.Version)
	if err != nil {
		return reports.Subject{}, s.At("version").Errorf("%w", err)
	}
	described, digests := reports.Subject{Name: s.Name, Version: version}, map[string]string{}
	processes := s.releases(previous)
	for i := range processes {
		process := &processes[i]
		if len(process.Command) == 0 || s.InProcess[process.Name] != nil {
			continue
		}
		resolved, err := Resolve(s, process, Placeholders(settings, process))
		if err != nil {
			return described, err
		}
		if strings.Contains(process.Command[0], ControllerManager) {
			// The report gives the Kubernetes version.
			resolved.Command = resolved.Command[1:]
		}
		for _, file := range resolved.Command {
			if !filepath.IsAbs(file) {
				file = filepath.Join(s.Dir, file)
			}
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if digests[file] == "" {
				if digests[file], err = digestFile(file); err != nil {
					return described, process.Position.Errorf("%w", err)
				}
			}
			described.Binaries = append(described.Binaries, reports.Binary{Process: process.Name, File: filepath.Base(file), Digest: digests[file]})
		}
	}
	return described, nil
}

func digestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), errors.Join(err, file.Close())
}

// Scrubber knows this machine's paths, and the secrets in the environment and in the arguments.
func Scrubber(s Subject) *scrub.Scrubber {
	known := &scrub.Scrubber{}
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	self, _ := os.Executable()
	known.Path(home, "~")
	known.Path(s.Dir, "(subject's folder)")
	known.Path(os.TempDir(), "(temp)")
	known.Path(here, ".")
	known.Path(self, "fleetproof")
	environment := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		environment[name] = value
	}
	for name := range s.Settings {
		known.Variable(name, s.Settings.Text(name))
	}
	text := s.CRDs
	for _, process := range s.releases(true) {
		if text += TextOf(&process); process.Previous != nil {
			text += process.Previous.CRDs
		}
		for name, value := range process.Env {
			hideValue(known, name, value)
		}
		for _, secret := range scrub.Named(strings.Join(process.Command, " ")) {
			known.Variable("secret", secret)
		}
		for n, argument := range process.Command {
			if name, value, joined := strings.Cut(argument, "="); joined {
				hideValue(known, name, value)
			} else if n > 0 && strings.HasPrefix(process.Command[n-1], "-") && !strings.Contains(process.Command[n-1], "=") && !strings.HasPrefix(argument, "-") {
				hideValue(known, process.Command[n-1], argument)
			}
		}
	}
	for name, value := range environment {
		if strings.Contains(text, "${"+name+"}") {
			known.Path(value, "${"+name+"}")
		}
		known.Variable(name, value)
	}
	return known
}

// hideValue also follows a reference to the environment, whose own name may not say that it is secret.
func hideValue(known *scrub.Scrubber, name, written string) {
	known.Variable(name, written)
	for _, match := range reference.FindAllString(written, -1) {
		known.Variable(name, os.Getenv(strings.Trim(match, "${}")))
	}
}

// Config returns what in the subject's file bears on the results, as it is written there.
// Its paths and secrets are taken out.
func Config(s Subject, known *scrub.Scrubber, previous bool) *reports.SubjectConfig {
	clean, budgets := known.Replacer(), s.Budgets
	config := &reports.SubjectConfig{Settings: map[string]string{}, Budgets: map[string]string{
		"start": budgets.Start.String(), "patience": budgets.Patience.String(), "settle": budgets.Settle.String(), "cleanup": budgets.Cleanup.String(),
	}}
	if s.ReactsWithin > 0 {
		config.ReactsWithin = s.ReactsWithin.String()
	}
	for name, value := range s.Settings {
		text, _ := json.Marshal(value) // It came from YAML.
		config.Settings[name] = scrub.Without(clean(strings.Trim(string(text), `"`)), scrub.Named(name+"="+string(text)))
	}
	for _, process := range s.releases(previous) {
		described := reports.Process{Name: process.Name, Roles: process.Roles}
		for i, argument := range process.Command {
			described.Arguments = append(described.Arguments, scrub.Without(clean(argument), scrub.Named(strings.Join(process.Command[max(i-1, 0):i+1], " "))))
		}
		config.Processes = append(config.Processes, described)
	}
	return config
}
