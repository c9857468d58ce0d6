package reports

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/fleetproof/fleetproof/reports/internal/jsonfile"
)

//go:generate go test -run TestSchemaIsCurrent . -update

//go:embed report.schema.json
var schemaText []byte

// Schema returns the JSON schema of report.json.
func Schema() []byte { return slices.Clone(schemaText) }

var schema = sync.OnceValue(func() *jsonschema.Schema {
	const name = "urn:fleetproof:report"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schemaText))
	if err = errors.Join(err, compiler.AddResource(name, document)); err != nil {
		panic(err)
	}
	return compiler.MustCompile(name)
})

// Read loads a report.json, or the one in a folder. It refuses one that breaks the schema or
// contradicts itself, and recomputes the totals and verdicts instead of trusting the file's.
func Read(path string) (*Report, error) {
	file, err := jsonfile.Read(locate(path))
	if err != nil {
		return nil, err
	}
	return readFile(file)
}

func readFile(file jsonfile.File) (*Report, error) {
	report, problems := decode(file)
	if len(problems) > 0 {
		return nil, errors.New(Printable(strings.Join(file.Describe(problems), "\n")))
	}
	report.recompute()
	return report, nil
}

// Validate returns what is wrong with a report, a line for each problem: what Read refuses, and
// stored totals and verdicts that its results do not bear out. The error is for a file that
// cannot be read as JSON.
func Validate(path string) ([]string, error) {
	file, err := jsonfile.Read(locate(path))
	if err != nil {
		return nil, err
	}
	report, problems := decode(file)
	if len(problems) == 0 {
		stored := report.conclusions()
		report.recompute()
		derived := report.conclusions()
		for _, at := range slices.Sorted(maps.Keys(derived)) {
			if stored[at] != derived[at] {
				problems = append(problems, problem(at, "says %s, but the results give %s", stored[at], derived[at]))
			}
		}
	}
	lines := file.Describe(problems)
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return lines, nil
}

func locate(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, JSONFile)
	}
	return path
}

func problem(at, format string, arguments ...any) jsonfile.Problem {
	return jsonfile.Problem{At: at, Cause: fmt.Sprintf(format, arguments...)}
}

// header is what tells a report from other JSON.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func headerOf(file jsonfile.File) (h header) {
	file.Decode(&h) // JSON of another shape leaves it empty.
	return h
}

func decode(file jsonfile.File) (*Report, []jsonfile.Problem) {
	if headerOf(file) != (header{APIVersion, "Report"}) {
		return nil, []jsonfile.Problem{problem("", "this is not a report with apiVersion %s", APIVersion)}
	}
	if problems := file.Check(schema()); len(problems) > 0 {
		return nil, problems
	}
	report := &Report{}
	if problems := file.Decode(report); len(problems) > 0 {
		return nil, problems
	}
	return report, report.contradictions()
}

// recompute believes a file only where it claims less than its results would allow.
func (r *Report) recompute() {
	stored := r.Run.Partial
	if r.Summarize(); stored && !r.Run.Partial {
		r.calledPartial = true
		r.Summarize()
	}
}

// conclusions returns everything that Summarize derives, by its path in the file.
func (r *Report) conclusions() map[string]string {
	values := map[string]string{"run/partial": fmt.Sprint(r.Run.Partial)}
	for _, outcome := range outcomes {
		values["totals/"+string(outcome)] = fmt.Sprint(r.Totals[outcome])
	}
	for i, contract := range r.Contracts {
		for j, role := range contract.Roles {
			values[fmt.Sprintf("contracts/%d/roles/%d/verdict", i, j)] = string(role.Verdict)
		}
		for j, clause := range contract.Clauses {
			values[fmt.Sprintf("contracts/%d/clauses/%d/verdict", i, j)] = string(clause.Verdict)
		}
		for j, invariant := range contract.Invariants {
			values[fmt.Sprintf("contracts/%d/invariants/%d/writes", i, j)] = fmt.Sprint(invariant.Writes)
		}
	}
	return values
}

// contradictions finds what the schema cannot, and what would hide a result from the verdicts.
func (r *Report) contradictions() (problems []jsonfile.Problem) {
	if index, _ := parseShard(r.Run.Filter.Shard); r.Run.Filter.Shard != "" && index == 0 {
		problems = append(problems, problem("run/filter/shard", "%q is not i/n with i from 1 to n", r.Run.Filter.Shard))
	}
	clauses := map[string]map[string]bool{}
	for i, contract := range r.Contracts {
		if clauses[contract.Name] != nil {
			problems = append(problems, problem(fmt.Sprintf("contracts/%d/name", i), "contract %q is listed twice", contract.Name))
		}
		clauses[contract.Name] = map[string]bool{}
		for j, clause := range contract.Clauses {
			clauses[contract.Name][clause.ID] = true
			if !slices.ContainsFunc(contract.Roles, func(role Role) bool { return role.Name == clause.Role }) {
				problems = append(problems, problem(fmt.Sprintf("contracts/%d/clauses/%d/role", i, j), "the contract has no role %q", clause.Role))
			}
		}
	}
	listed := map[string]bool{}
	for i, result := range r.Results {
		at := fmt.Sprintf("results/%d/", i)
		// --repeat runs a cell many times.
		if listed[result.ID] && !r.Run.Debug {
			problems = append(problems, problem(at+"id", "cell %q is listed twice", result.ID))
		}
		listed[result.ID] = true
		problems = append(problems, result.contradictions(at, clauses[result.Contract])...)
	}
	return problems
}

func (r Result) contradictions(at string, clauses map[string]bool) (problems []jsonfile.Problem) {
	if clauses == nil {
		return []jsonfile.Problem{problem(at+"contract", "the report has no contract %q", r.Contract)}
	}
	for i, clause := range r.Clauses {
		if !clauses[clause] {
			problems = append(problems, problem(fmt.Sprintf("%sclauses/%d", at, i), "contract %q has no clause %q", r.Contract, clause))
		}
	}
	for i, failure := range r.Failures {
		if failure.Gap != "" && !slices.ContainsFunc(r.Gaps, func(gap Gap) bool { return gap.ID == failure.Gap }) {
			problems = append(problems, problem(fmt.Sprintf("%sfailures/%d/gap", at, i), "the cell lists no gap %q", failure.Gap))
		}
	}
	switch {
	case r.Outcome == Passed && len(r.Failures) > 0:
		problems = append(problems, problem(at+"outcome", "says passed, but the cell has failures"))
	case r.Outcome == KnownGap && (len(r.Failures) == 0 || len(r.brokenUnder("")) > 0):
		problems = append(problems, problem(at+"outcome", "says known-gap, which needs failures and a gap for each"))
	}
	return problems
}
