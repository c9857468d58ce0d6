package reports

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Name    string       `xml:"name,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Seconds  float64 `xml:"time,attr"`
	// Properties is a pointer so that a suite without any has no such element.
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Seconds float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit renders the report for CI systems. A known gap is skipped, never passed,
// and a run that could not tell always holds an error.
func (r *Report) JUnit() ([]byte, error) {
	document := junitSuites{Name: r.Subject.Name + " " + r.Subject.Version}
	for _, contract := range r.Contracts {
		document.Suites = append(document.Suites, r.junitSuite(contract))
	}
	if r.ExitCode() == ExitUnknown && r.Totals[Error] == 0 {
		suite := junitSuite{Name: "fleetproof"}
		suite.add(Result{ID: "run", Title: "The run could not tell", Contract: suite.Name, Outcome: Error, Message: r.Run.Error, Rerun: r.Run.Command}, false)
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	return []byte(xml.Header + withoutCommands(string(text)) + "\n"), err
}

// junitSuite leaves out other shards' cells, so that a CI system that joins the files sees each once.
func (r *Report) junitSuite(contract Contract) junitSuite {
	suite := junitSuite{Name: contract.label()}
	if r.setAside(contract) {
		suite.add(Result{ID: contract.Name, Title: contract.Title, Contract: contract.Name, Outcome: Unsupported, Message: r.asideLine(contract), Rerun: r.Run.Command}, false)
		return suite
	}
	for _, result := range r.Results {
		if result.Contract == contract.Name && !r.inOtherShard(result) {
			suite.add(result, r.lacks(result))
		}
	}
	if contract.recordsChecks() {
		suite.Seconds = r.wallShare(suite.Seconds)
	}
	suite.Properties = r.junitProperties(contract)
	return suite
}

// wallShare turns the summed time of some cells into their share of the run's wall time.
// Cells of several contracts run at once, and CI systems add the suites' times up.
func (r *Report) wallShare(cellSeconds float64) float64 {
	var all float64
	for _, result := range r.Results {
		all += result.DurationSeconds
	}
	if all == 0 {
		return 0
	}
	return math.Round(r.Run.DurationSeconds*cellSeconds/all*1000) / 1000
}

func (r *Report) junitProperties(contract Contract) *junitProperties {
	var list []junitProperty
	for _, role := range contract.Roles {
		list = append(list, junitProperty{"role." + role.Name, r.boundedVerdict(contract, role)})
		if reasons := r.reasonLines(contract, role, ""); reasons != "" {
			list = append(list, junitProperty{"role." + role.Name + ".reasons", withoutControls(strings.TrimSpace(reasons))})
		}
		if advice := r.watchOf(contract, role.Name).advice(); advice != "" {
			list = append(list, junitProperty{"role." + role.Name + ".advice", advice})
		}
	}
	for _, gap := range r.openGaps() {
		if slices.ContainsFunc(gap.cells, func(cell Result) bool { return cell.Contract == contract.Name }) {
			list = append(list, junitProperty{"gap." + gap.ID + ".level", gap.Level})
		}
	}
	return &junitProperties{list}
}

func (s *junitSuite) add(result Result, required bool) {
	test := junitCase{Name: result.ID, Class: result.Contract, Seconds: result.DurationSeconds}
	note := &junitNote{Message: string(result.Outcome), Text: result.Explain()}
	switch outcome := result.Outcome; {
	case outcome == Passed:
	case outcome == Failed || outcome == GapClosed || required:
		if required {
			note.Message = "unsupported, in a run with --require-complete"
		}
		test.Failure = note
		s.Failures++
	case outcome == KnownGap || outcome == Unsupported || outcome == NotRun:
		if outcome == KnownGap {
			var reasons []string
			for _, gap := range result.Gaps {
				reasons = append(reasons, gap.Reason)
			}
			note.Message = "KNOWN GAP: " + strings.Join(reasons, " ")
		}
		test.Skipped = note
		s.Skipped++
	default:
		test.Error = note
		s.Errors++
	}
	s.Tests++
	s.Seconds += result.DurationSeconds
	s.Cases = append(s.Cases, test)
}
