package suites

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/matrix"
)

// Starter is what a first subject file is made from.
type Starter struct {
	Name, Version string
	Roles         []string
	// Command is as it would be typed in the working directory. Empty means ./bin/NAME.
	Command []string
	// Matrices are folders with further contracts that have those roles.
	Matrices []string
}

const starterText = `# yaml-language-server: $schema=https://raw.githubusercontent.com/fleetproof/fleetproof/main/schemas/subject.json
apiVersion: fleetproof/v1
kind: Subject
name: %s
version: %s
processes:
  # It gets KUBECONFIG, and runs in this file's folder.
  - roles: %s
    command: %s
    # With controller-runtime's metrics, fleetproof can tell sooner that it is idle. Pass it the same address.
    # metrics: http://${address.metrics}/metrics
# If it runs on a timer or waits on a cloud, say how long it may be silent before it acts.
# reactsWithin: 10s
`

// Text returns a subject file that is valid at the given path.
func (s Starter) Text(path string) ([]byte, error) {
	contracts, err := Contracts(s.Matrices...)
	if err != nil {
		return nil, err
	}
	command := slices.Clone(s.Command)
	if len(command) == 0 {
		command = []string{"./bin/" + s.Name}
	}
	if program := command[0]; strings.Contains(program, "/") && !filepath.IsAbs(program) {
		dir, err := filepath.Abs(filepath.Dir(path))
		program, other := filepath.Abs(program)
		if err = errors.Join(err, other); err == nil {
			program, err = filepath.Rel(dir, program)
		}
		if err != nil {
			return nil, err
		}
		command[0] = strings.Replace("./"+program, "./../", "../", 1)
	}
	// JSON is YAML, whatever the text holds.
	quote := func(value any) []byte {
		text, _ := json.Marshal(value)
		return text
	}
	text := fmt.Appendf(nil, starterText, quote(s.Name), quote(s.Version), quote(s.Roles), quote(command))
	_, err = matrix.ParseSubject(matrix.File{Name: path, Text: text}, definitions(contracts)...)
	return text, err
}
