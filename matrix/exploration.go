package matrix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// exploration maps a role to the material for random scenarios that test it.
type exploration map[string]explorationText

type explorationText struct {
	Fakes yaml.Node `yaml:"fakes"`
	// BuildsPerMove is the most clusters that one move can lead a real provisioner to make.
	BuildsPerMove int `yaml:"buildsPerMove"`
	// Start holds the steps that every sequence begins with.
	Start []yaml.Node `yaml:"start"`
	Moves []moveText  `yaml:"moves,required"`
}

// moveText is a move for each combination of its axes.
type moveText struct {
	// Weight is how likely those are together. The default is 1.
	Weight int       `yaml:"weight"`
	Axes   yaml.Node `yaml:"axes"`
	Step   yaml.Node `yaml:"step,required"`
}

// Move is a step that exploration can take.
type Move struct {
	// Weight is how likely the move is, against the others.
	Weight float64
	// Fault is the fault that the move injects, if it does.
	Fault *Fault
	// Lift is the fault that the move ends, if it does.
	Lift string
	// Position is where the contract has its step.
	Position Position

	node *yaml.Node
}

// Moves returns what exploration of a role starts with and chooses from. Both are empty when the contract has none.
func (c *Contract) Moves(role string) (start, moves []Move, err error) {
	text, file := c.exploration[role], c.source.file
	for i := range text.Start {
		start = append(start, Move{node: &text.Start[i], Position: Position{file, text.Start[i].Line}})
	}
	for i := range text.Moves {
		family := &text.Moves[i]
		combinations, err := combine(file, &family.Axes)
		if err != nil {
			return nil, nil, err
		}
		for _, combination := range combinations {
			move := Move{Weight: float64(max(family.Weight, 1)) / float64(len(combinations)), Position: Position{file, family.Step.Line}}
			if move.node, err = template.Finish(file, &family.Step, combination.scope.With("cell", "$(cell)")); err != nil {
				return nil, nil, err
			}
			if fault := yamlfile.Field(move.node, "fault"); fault != nil {
				err = yamlfile.Decode(file, fault, &move.Fault)
			} else if lift := yamlfile.Field(move.node, "lift"); lift != nil {
				move.Lift = lift.Value
			}
			if err != nil {
				return nil, nil, err
			}
			moves = append(moves, move)
		}
	}
	return start, moves, nil
}

// Draft is a scenario made of moves.
type Draft struct {
	Name, Title string
	Role        string
	// Clause is the one that the scenario is said to test. It defaults to the role's first.
	Clause string
	Paced  bool
	Moves  []Move
}

// Write returns the draft as an ordinary scenario file, and its one cell. The contract is left as it was.
// The last step asks for convergence, which also lifts any fault that is still in force.
func (c *Contract) Write(draft Draft) (File, *Cell, error) {
	text := c.exploration[draft.Role]
	draft.Clause = cmp.Or(draft.Clause, find(c.Clauses, func(clause Clause) bool { return clause.Role == draft.Role }).ID)
	steps := &yaml.Node{Kind: yaml.SequenceNode}
	for _, move := range draft.Moves {
		steps.Content = append(steps.Content, inFlowStyle(move.node))
	}
	steps.Content = append(steps.Content, inFlowStyle(yamlfile.Encode(Object{"converge": Object{}}, 0)))
	root := &yaml.Node{Kind: yaml.MappingNode}
	set := func(key string, value *yaml.Node) {
		root.Content = append(root.Content, yamlfile.Encode(key, 0), value)
	}
	for pair := range slices.Chunk([]string{"apiVersion", APIVersion, "kind", KindScenario, "id", c.Name + "/" + draft.Name, "title", draft.Title}, 2) {
		set(pair[0], yamlfile.Encode(pair[1], 0))
	}
	set("clauses", &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{yamlfile.Encode(draft.Clause, 0)}})
	if !text.Fakes.IsZero() {
		set("fakes", &text.Fakes)
	}
	if c.Concurrent {
		set("needs", yamlfile.Encode(Object{"alone": true}, 0))
	}
	set("paced", yamlfile.Encode(draft.Paced, 0))
	set("steps", steps)

	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(root), encoder.Close()); err != nil {
		return File{}, nil, fmt.Errorf("write scenario %s: %w", draft.Name, err)
	}
	file := File{draft.Name + ".yaml", out.Bytes()}
	scratch := *c
	scratch.Scenarios = nil
	scenarios, err := AddScenarios(file, &scratch)
	if err != nil {
		return file, nil, err
	}
	cell := scenarios[0].Cells[0]
	cell.Drafted, cell.Builds = true, text.BuildsPerMove*len(draft.Moves)
	return file, cell, nil
}

// inFlowStyle returns a step with each verb's argument on one line.
func inFlowStyle(step *yaml.Node) *yaml.Node {
	styled := &yaml.Node{Kind: yaml.MappingNode}
	for key, value := range yamlfile.Pairs(step) {
		value := *value
		if value.Kind != yaml.ScalarNode {
			value.Style = yaml.FlowStyle
		}
		styled.Content = append(styled.Content, key, &value)
	}
	return styled
}

// checkMoves finds a fault in exploration's keys. Whether each move is a sound step shows once it is in a scenario.
func (c *Contract) checkMoves() error {
	var faults []error
	for _, role := range sortedKeys(c.exploration) {
		faults = append(faults, c.source.at("exploration", role).Known("role", role, c.RoleNames()))
	}
	return errors.Join(faults...)
}
