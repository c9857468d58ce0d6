package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// Limits on a scenario and on a whole contract, both of which count the combinations that make no cell too.
const (
	maxCells         = 5000
	maxContractCells = 50_000
)

var errTooManyCells = fmt.Errorf("the scenarios of one contract make more than %d cells", maxContractCells)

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
	// Only is a CEL condition that a combination has to meet to be a cell.
	Only string `yaml:"only"`
	// Let defines further variables, each from the axes and those before it.
	Let   yaml.Node `yaml:"let"`
	Needs yaml.Node `yaml:"needs"`
	// Builds is how many clusters a real provisioner makes in each cell.
	Builds *int      `yaml:"builds"`
	Fakes  yaml.Node `yaml:"fakes"`
	Breaks []string  `yaml:"breaks"`
	Paced  bool      `yaml:"paced"`
	// SweepFrom names the first step in which the sweep puts faults. The steps before it only set the stage.
	SweepFrom string `yaml:"sweepFrom"`
	// Measures names the latencies to report. Such a scenario runs only on request, and ends without waiting for rest.
	Measures []string    `yaml:"measures"`
	Steps    []yaml.Node `yaml:"steps,required"`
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
	// Builds is how many clusters a real provisioner makes in the cell.
	Builds int
	// Measures names the latencies that the cell reports. One with any runs only on request.
	Measures []string
	// Drafted is true for a cell that exploration made up, whose Builds is only an upper bound.
	Drafted bool

	scenario *Scenario
	// values holds axis=value for each axis, and scope what each axis stands for in expressions.
	values []string
	scope  template.Scope
}

// Needs are what a cell requires of the subject and the backend. An unmet need makes it unsupported.
type Needs struct {
	Clusters ClusterNeeds `yaml:",inline"`
	// NewClusters is true when a fake brings up real clusters. Roles that run on a member then run on each of those.
	NewClusters bool `yaml:"newClusters"`
	// Kubernetes is the oldest release, such as 1.33, that makes the promise.
	Kubernetes string `yaml:"kubernetes"`
	// Real lists roles, besides those under test, that the subject has to play because no fake will do.
	Real []string `yaml:"real"`
	// WithoutSetup leaves out the contract's setup.
	WithoutSetup bool `yaml:"withoutSetup"`
	// Alone keeps a cell of a concurrent contract from running beside others.
	Alone bool `yaml:"alone"`
	// Settings must have exactly these values.
	Settings Settings `yaml:"settings"`
	// AtLeast gives lower bounds for whole-number settings.
	AtLeast map[string]int `yaml:"atLeast"`
	// Timer names the duration setting for which the cell has to wait.
	Timer string `yaml:"timer"`
}

// Field is a field of a custom kind.
type Field struct {
	Kind string `yaml:"kind,required"`
	// Path is dotted, as in spec.strategy.type.
	Path string `yaml:"path,required"`
}

// fieldNeed is the key of the one need that can depend on the subject's settings, and so belongs to a Script.
const fieldNeed = "field"

// fixedNeeds returns the others.
func (t *scenarioText) fixedNeeds() *yaml.Node {
	needs := t.Needs
	if yamlfile.Field(&needs, fieldNeed) != nil {
		needs.Content = nil
		for key, value := range yamlfile.Pairs(&t.Needs) {
			if key.Value != fieldNeed {
				needs.Content = append(needs.Content, key, value)
			}
		}
	}
	return &needs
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
			if faults = append(faults, err); errors.Is(err, errTooManyCells) {
				break
			}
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
	contract := contracts[slices.Index(names, contractName)]
	for _, other := range contract.Scenarios {
		if other.ID == scenario.ID {
			return nil, nil, scenario.Position.Errorf("scenario %s is already defined at %s", scenario.ID, other.Position)
		}
	}
	contract.noteExpectations(source.node)
	return scenario, contract, scenario.makeCells(contract)
}

func (s *Scenario) makeCells(contract *Contract) error {
	combinations, err := combine(s.source.file, &s.text.Axes)
	if err != nil {
		return err
	}
	if contract.combinations += len(combinations); contract.combinations > maxContractCells {
		return s.Position.Errorf("%w", errTooManyCells)
	}
	for _, combination := range combinations {
		cell := &Cell{
			ID: s.ID, Title: s.text.Title, Contract: contract, Position: s.Position, Labels: slices.Clone(s.text.Labels),
			Measures: s.text.Measures, scenario: s, values: combination.values, scope: combination.scope,
		}
		if wanted, err := cell.fill(); err != nil {
			return err
		} else if wanted {
			s.Cells = append(s.Cells, cell)
		}
	}
	if len(s.Cells) == 0 {
		return s.source.at("only").Errorf("no combination of the axes meets this condition")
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

// fill completes a cell from its axis values. It returns false for a combination that the scenario leaves out.
func (c *Cell) fill() (bool, error) {
	text, at := &c.scenario.text, c.scenario.source.at
	if len(c.values) > 0 {
		c.ID += "/" + strings.Join(c.values, ",")
	}
	c.scope = c.scope.With("cell", c.Token())
	if text.Only != "" {
		if wanted, err := condition("only", text.Only, c.scope); err != nil {
			return false, at("only").Errorf("%w", err)
		} else if !wanted {
			return false, nil
		}
	}
	if !yamlfile.IsNull(&text.Let) && text.Let.Kind != yaml.MappingNode {
		return false, at("let").Errorf("let must be a mapping")
	}
	for name, node := range yamlfile.Pairs(&text.Let) {
		if err := at("let", name.Value).checkVariable(name.Value); err != nil {
			return false, err
		} else if _, taken := c.scope[name.Value]; taken {
			return false, at("let", name.Value).Errorf("an axis is already named %s", name.Value)
		}
		var value any
		if err := c.expand(node, c.scope, &value); err != nil {
			return false, err
		}
		c.scope = c.scope.With(name.Value, value)
	}
	err := errors.Join(c.expand(&text.Clauses, c.scope, &c.Clauses), c.expand(text.fixedNeeds(), c.scope, &c.Needs), c.Needs.Clusters.check(at("needs")))
	c.Needs.Clusters = c.Needs.Clusters.With(c.Contract.Needs)
	if slices.ContainsFunc(c.Roles(), func(role string) bool { return c.Contract.Role(role).Builds != "" }) {
		c.Builds = ptr.Deref(text.Builds, 1)
	}
	return true, err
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
	for _, role := range c.Needs.Real {
		faults = append(faults, at("needs", "real").Known("role", role, c.Contract.RoleNames()))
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
	if _, err := version.ParseMajorMinor(c.Needs.Kubernetes); err != nil && c.Needs.Kubernetes != "" {
		faults = append(faults, at("needs", "kubernetes").Errorf("kubernetes is a release such as 1.33, not %q", c.Needs.Kubernetes))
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
