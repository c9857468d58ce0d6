package matrix

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

const maxCells = 5000

// Scenario is one YAML test. Each combination of its axes is a Cell.
type Scenario struct {
	// ID is the contract's name, a slash and the scenario's own name.
	ID       string
	Position Position
	Cells    []*Cell

	source document
	text   scenarioText
}

// scenarioText keeps as nodes the parts that may depend on an axis.
type scenarioText struct {
	Header  header    `yaml:",inline"`
	ID      string    `yaml:"id,required"`
	Title   string    `yaml:"title,required"`
	Clauses yaml.Node `yaml:"clauses,required"`
	Labels  []string  `yaml:"labels"`
	// CellLabels gives further labels to the cells that have certain axis values.
	CellLabels map[string][]string `yaml:"cellLabels"`
	Axes       yaml.Node           `yaml:"axes"`
	Needs      yaml.Node           `yaml:"needs"`
	Fakes      yaml.Node           `yaml:"fakes"`
	Breaks     []string            `yaml:"breaks"`
	Paced      bool                `yaml:"paced"`
	Steps      []yaml.Node         `yaml:"steps,required"`
}

// Cell is one run of a scenario.
type Cell struct {
	// ID is the scenario's, followed by /axis=value,axis=value if it has axes.
	ID       string
	Title    string
	Contract *Contract
	Position Position
	Clauses  []string
	Labels   []string
	Needs    Needs

	scenario *Scenario
	// values holds axis=value for each axis, and scope what each axis stands for in expressions.
	values []string
	scope  template.Scope
}

// Needs are what a cell requires of the subject and the backend. An unmet need makes it unsupported.
type Needs struct {
	// Settings must have exactly these values.
	Settings Settings `yaml:"settings"`
	// AtLeast gives lower bounds for whole-number settings.
	AtLeast map[string]int `yaml:"atLeast"`
	// Timer names the duration setting for which the cell has to wait.
	Timer string `yaml:"timer"`
}

// AddScenarios reads the scenarios of a file, and adds each to the contract that its id names.
func AddScenarios(file File, contracts ...*Contract) ([]*Scenario, error) {
	documents, err := file.documents(KindScenario)
	if err != nil {
		return nil, err
	}
	var scenarios []*Scenario
	var faults []error
	for _, source := range documents {
		scenario, contract, err := parseScenario(source, contracts)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		contract.Scenarios, scenarios = append(contract.Scenarios, scenario), append(scenarios, scenario)
	}
	return scenarios, errors.Join(faults...)
}

func parseScenario(source document, contracts []*Contract) (*Scenario, *Contract, error) {
	scenario := &Scenario{source: source, Position: source.at("id")}
	if err := source.decode(&scenario.text); err != nil {
		return nil, nil, err
	}
	scenario.ID = scenario.text.ID
	names := namesOf(contracts, func(c *Contract) string { return c.Name })
	contractName, name, hasSlash := strings.Cut(scenario.ID, "/")
	if !hasSlash {
		return nil, nil, scenario.Position.Errorf("an id is a contract, a slash and a name, such as %s/%s", names[0], scenario.ID)
	}
	if err := errors.Join(scenario.Position.Known("contract", contractName, names), scenario.Position.checkName("name", name)); err != nil {
		return nil, nil, err
	}
	contract := find(contracts, names, contractName)
	for _, other := range contract.Scenarios {
		if other.ID == scenario.ID {
			return nil, nil, scenario.Position.Errorf("scenario %s is already defined at %s", scenario.ID, other.Position)
		}
	}
	return scenario, contract, scenario.makeCells(contract)
}

func (s *Scenario) makeCells(contract *Contract) error {
	combinations, err := combine(s.source.file, &s.text.Axes)
	if err != nil {
		return err
	}
	for _, combination := range combinations {
		cell := &Cell{
			ID: s.ID, Title: s.text.Title, Contract: contract, Position: s.Position, Labels: slices.Clone(s.text.Labels),
			scenario: s, values: combination.values, scope: combination.scope,
		}
		if len(cell.values) > 0 {
			cell.ID += "/" + strings.Join(cell.values, ",")
		}
		if err := errors.Join(cell.expand(&s.text.Clauses, cell.scope, &cell.Clauses), cell.expand(&s.text.Needs, cell.scope, &cell.Needs)); err != nil {
			return err
		}
		s.Cells = append(s.Cells, cell)
	}
	for _, values := range sortedKeys(s.text.CellLabels) {
		cells := slices.DeleteFunc(slices.Clone(s.Cells), func(cell *Cell) bool { return !cell.Matches(s.ID + "/" + values) })
		if len(cells) == 0 {
			return s.source.at("cellLabels", values).Errorf("no cell has %s", values)
		}
		for _, cell := range cells {
			cell.Labels = append(cell.Labels, s.text.CellLabels[values]...)
		}
	}
	for _, cell := range s.Cells {
		if err := cell.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cell) expand(node *yaml.Node, scope template.Scope, target any) error {
	if yamlfile.IsNull(node) {
		return nil
	}
	node, err := template.Finish(c.Position.File, node, scope)
	if err != nil {
		return err
	}
	return yamlfile.Decode(c.Position.File, node, target)
}

func (c *Cell) validate() error {
	at := c.scenario.source.at
	var faults []error
	for _, id := range c.Clauses {
		faults = append(faults, at("clauses").Known("clause", id, c.Contract.clauseIDs()))
	}
	for _, label := range c.Labels {
		faults = append(faults, at("labels").checkName("label", label))
	}
	defaults := c.Contract.Settings
	for _, name := range sortedKeys(c.Needs.Settings) {
		faults = append(faults, defaults.check(at("needs", "settings", name), name, c.Needs.Settings[name]))
	}
	for _, name := range sortedKeys(c.Needs.AtLeast) {
		faults = append(faults, defaults.check(at("needs", "atLeast", name), name, int64(c.Needs.AtLeast[name])))
	}
	if c.Needs.Timer != "" && defaults.Duration(c.Needs.Timer) == 0 {
		faults = append(faults, at("needs", "timer").Errorf("timer must name a duration setting, not %q", c.Needs.Timer))
	}
	if len(c.Clauses) == 0 {
		faults = append(faults, at("clauses").Errorf("a scenario tests at least one clause"))
	}
	return errors.Join(faults...)
}

// Matches reports whether a selector names the cell. A selector is a scenario's id,
// optionally followed by a slash and some or all of the cell's axis=value pairs.
func (c *Cell) Matches(selector string) bool {
	if selector == c.scenario.ID {
		return true
	}
	pairs, isOurs := strings.CutPrefix(selector, c.scenario.ID+"/")
	return isOurs && !slices.ContainsFunc(strings.Split(pairs, ","), func(pair string) bool { return !slices.Contains(c.values, pair) })
}

// Roles lists the roles that owe the cell's clauses.
func (c *Cell) Roles() []string {
	return slices.DeleteFunc(c.Contract.RoleNames(), func(role string) bool {
		return !slices.ContainsFunc(c.Clauses, func(id string) bool { return c.Contract.Clause(id).Role == role })
	})
}
