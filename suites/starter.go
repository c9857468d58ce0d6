package suites

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework"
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
%sprocesses:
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
	contracts, named, err := s.contracts()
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
	var naming string
	if len(named) > 0 {
		naming = fmt.Sprintf("contracts: %s\n", quote(named))
	}
	text := fmt.Appendf(nil, starterText, quote(s.Name), quote(s.Version), naming, quote(s.Roles), quote(command))
	_, err = matrix.ParseSubject(matrix.File{Name: path, Text: text}, definitions(contracts)...)
	return text, err
}

// contracts also returns the names that the file has to list, if one of its roles is only in a contract that does not apply by role.
func (s Starter) contracts() (contracts []*framework.Contract, named []string, err error) {
	byRole, err := Contracts(s.Matrices...)
	unknown := slices.DeleteFunc(slices.Clone(s.Roles), func(role string) bool {
		return slices.ContainsFunc(byRole, func(c *framework.Contract) bool { return c.Role(role).Name != "" })
	})
	if err != nil || len(unknown) == 0 {
		return byRole, nil, err
	}
	for _, bundled := range bundledContracts {
		named = append(named, bundled.name)
	}
	contracts, err = Request{Matrices: s.Matrices}.contracts(bundledContracts, named, everyContract)
	named = nil
	for _, c := range contracts {
		if !c.Provisional && slices.ContainsFunc(s.Roles, c.Owes) {
			named = append(named, c.Name)
		}
	}
	return contracts, named, err
}
