// Package reports is the result model and its renderers. report.json is the Report type;
// every other format, and the exit code, is derived from it.
package reports

import "time"

// APIVersion is the version of report.json.
const APIVersion = "fleetproof/v1"

// Report is the outcome of one run.
type Report struct {
	APIVersion string     `json:"apiVersion"`
	Kind       string     `json:"kind"`
	Subject    Subject    `json:"subject"`
	Run        Run        `json:"run"`
	Contracts  []Contract `json:"contracts"`
	// Totals counts the results by outcome.
	Totals  map[Outcome]int `json:"totals"`
	Results []Result        `json:"results"`

	// calledPartial is true when a file says so for a reason that this release cannot see, such as a later one's filter.
	calledPartial bool
}

// Subject is what was tested.
type Subject struct {
	Name     string   `json:"name"`
	Version  string   `json:"version"`
	Binaries []Binary `json:"binaries,omitempty"`
	// Access holds the rights of each process that ran behind the tap.
	Access []Access `json:"access,omitempty"`
	// Remarks name each process that had to be killed or whose log had to be cut. They bear on no verdict.
	Remarks []string `json:"remarks,omitempty"`
	// UncoveredCRDs names the subject's CRDs that no contract of the run has a kind for.
	UncoveredCRDs []string `json:"uncoveredCRDs,omitempty"`
	// Config is how the subject was set up.
	Config *SubjectConfig `json:"config,omitempty"`
}

// SubjectConfig is what in a subject's file bears on the results.
type SubjectConfig struct {
	// Settings holds the values that the subject gives to the contracts' settings.
	Settings map[string]string `json:"settings,omitempty"`
	// ReactsWithin is how long the subject says that it may take to act, as a duration such as 1.5s.
	ReactsWithin string `json:"reactsWithin,omitempty"`
	// Budgets holds each time limit, as a duration, by its name.
	Budgets map[string]string `json:"budgets,omitempty"`
	// Processes are the subject's programs.
	Processes []Process `json:"processes,omitempty"`
}

// Process is one program of the subject.
type Process struct {
	Name string `json:"name,omitempty"`
	// Roles are those that it plays.
	Roles []string `json:"roles,omitempty"`
	// Arguments are as the subject's file has them, before ${...} is resolved, and with secrets removed.
	Arguments []string `json:"arguments,omitempty"`
}

// Access says with which rights a process ran.
type Access struct {
	Process string `json:"process"`
	// ServiceAccount is NAMESPACE/NAME, and empty for a process that ran as admin.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Forbidden lists what the API server refused it with 403, such as "create memberclusters.cluster.kubernetes-fleet.io".
	Forbidden []string `json:"forbidden,omitempty"`
	// OtherWrites lists its writes to kinds that the contract does not list, such as "create secrets".
	OtherWrites []string `json:"otherWrites,omitempty"`
}

// Binary is a program or script that a process of the subject ran.
type Binary struct {
	Process string `json:"process"`
	File    string `json:"file"`
	// Digest is sha256:HEX.
	Digest string `json:"digest"`
}

// Run says how the subject was tested.
type Run struct {
	HarnessVersion string `json:"harnessVersion"`
	// HarnessCommit is the commit that fleetproof was built from, where that is known.
	HarnessCommit     string    `json:"harnessCommit,omitempty"`
	StartedAt         time.Time `json:"startedAt"`
	DurationSeconds   float64   `json:"durationSeconds"`
	Backend           string    `json:"backend"`
	KubernetesVersion string    `json:"kubernetesVersion,omitempty"`
	// APIServer holds the extra flags that the topology gives to the API servers.
	APIServer []string `json:"apiServer,omitempty"`
	// Clusters names the clusters of the topology that the run used, the hub first.
	Clusters []string `json:"clusters,omitempty"`
	// Debug is true for a run with --debug, --attach or --repeat, which is partial.
	Debug bool `json:"debug,omitempty"`
	// RequireComplete is true when an unsupported cell fails the run.
	RequireComplete bool `json:"requireComplete,omitempty"`
	// Thorough is true when each check that something does not happen was held for at least two seconds.
	Thorough bool `json:"thorough"`
	// Faults is true when each behavioural cell was also rerun under faults.
	Faults bool `json:"faults"`
	// Refusals is true when those included a conflict and a server error at each write.
	Refusals bool `json:"refusals,omitempty"`
	// Upgrade is true when each cell began on the subject's previous release.
	Upgrade bool   `json:"upgrade,omitempty"`
	Filter  Filter `json:"filter"`
	// Partial is true when a filter or a shard left cells out, cells were not run, or the run was for debugging. No role conforms then.
	Partial bool `json:"partial"`
	// Error says why the run ended early or could not start.
	Error string `json:"error,omitempty"`
	// Warnings are about the contract and subject files. They bear on no verdict.
	Warnings []string `json:"warnings,omitempty"`
	// Command repeats the run.
	Command string `json:"command"`
}

// Filter is what narrowed a run. Choosing contracts does not make it partial, as each is judged alone.
type Filter struct {
	Contracts []string `json:"contracts,omitempty"`
	Label     string   `json:"label,omitempty"`
	Cells     []string `json:"cells,omitempty"`
	// Scenarios are files that ran in place of the bundled scenarios.
	Scenarios []string `json:"scenarios,omitempty"`
	// Shard is i/n when the run took only the ith of n shares of the cells. The others are in its results as not-run.
	Shard string `json:"shard,omitempty"`
}

// Contract is the verdict on one contract.
type Contract struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Title   string `json:"title"`
	// Provisional is true for a contract that upstream has only proposed.
	Provisional bool `json:"provisional,omitempty"`
	// Undeclared is true for a provisional contract that the subject does not claim to keep. All its cells are unsupported.
	Undeclared bool `json:"undeclared,omitempty"`
	// CRDDigest is sha256:HEX over the specs of the contract's CRDs, as installed.
	CRDDigest string   `json:"crdDigest"`
	Roles     []Role   `json:"roles"`
	Clauses   []Clause `json:"clauses"`
	// Invariants are the rules that were judged in every cell. A contract without them is from a release
	// that did not record which checks it made, and keeps the verdicts of that release.
	Invariants []Invariant `json:"invariants,omitempty"`
}

// Invariant is a rule that is judged over the history of every cell.
type Invariant struct {
	Name string `json:"name,omitempty"`
	// Clauses are those that a breach of it can be charged to.
	Clauses []string `json:"clauses,omitempty"`
	// Writes counts the subject's writes that it judged, over all results.
	Writes int `json:"writes,omitempty"`
}

// Role is the verdict on one party.
type Role struct {
	Name string `json:"name"`
	// Real is true when the subject played the role. Otherwise a fake did, where a cell needed one.
	Real    bool    `json:"real"`
	Verdict Verdict `json:"verdict"`
}

// Clause is the verdict on one promise.
type Clause struct {
	ID      string  `json:"id"`
	Role    string  `json:"role"`
	Level   string  `json:"level"`
	Source  string  `json:"source"`
	Text    string  `json:"text"`
	Verdict Verdict `json:"verdict"`
}

// Verdict is what the results say about a role or a clause.
type Verdict string

// A role is Conformant, NotConformant, Incomplete or Untested.
// A clause is Kept, Broken, BrokenAsKnown, Incomplete or Untested.
const (
	Conformant    Verdict = "conformant"
	NotConformant Verdict = "not-conformant"
	Kept          Verdict = "passed"
	Broken        Verdict = "failed"
	BrokenAsKnown Verdict = "known-gap"
	// Incomplete means that nothing was seen to break, but not every check was made or the run was partial.
	Incomplete Verdict = "incomplete"
	Untested   Verdict = "untested"
)

// Outcome is how a cell ended.
type Outcome string

// The outcomes. Every result starts as NotRun.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// KnownGap is a failure that the subject's file describes.
	KnownGap Outcome = "known-gap"
	// GapClosed is a cell that did not fail as the subject's file says it does.
	GapClosed Outcome = "gap-closed"
	// Error means that the harness could not tell.
	Error Outcome = "error"
	// Unsupported means that the subject or the backend lacks something that the cell needs.
	Unsupported Outcome = "unsupported"
	NotRun      Outcome = "not-run"
)

var outcomes = []Outcome{Passed, Failed, KnownGap, GapClosed, Error, Unsupported, NotRun}

// Result is the outcome of one cell.
type Result struct {
	ID              string   `json:"id"`
	Title           string   `json:"title"`
	Contract        string   `json:"contract"`
	Clauses         []string `json:"clauses"`
	Labels          []string `json:"labels"`
	DurationSeconds float64  `json:"durationSeconds"`
	Outcome         Outcome  `json:"outcome"`
	// Source is the scenario's file and line.
	Source string `json:"source"`
	// Message explains an outcome of error, unsupported or gap-closed, and gives the stack of a panic.
	Message  string    `json:"message,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	// Gaps are the known gaps that name the cell or explain one of its failures.
	Gaps []Gap `json:"gaps,omitempty"`
	// Judged counts, by the name of the invariant, the subject's writes that it judged in the cell.
	Judged map[string]int `json:"judged,omitempty"`
	// Exercised lists the clauses of which at least one check was made in the cell.
	Exercised []string `json:"exercised,omitempty"`
	// Unmade lists the checks that were not made because the steps stopped early.
	Unmade []Check `json:"unmade,omitempty"`
	// WatchedSeconds is the shortest silence that the cell accepted as rest. It is zero when no process of the subject ran.
	WatchedSeconds float64 `json:"watchedSeconds,omitempty"`
	// Silences holds, by role, the longest silence in seconds after which the role was seen to act in the cell.
	Silences map[string]float64 `json:"silences,omitempty"`
	// Roles are those that the subject's running processes played in the cell.
	Roles []string `json:"roles,omitempty"`
	// Measurement is set for a cell that measures, and ran to its end.
	Measurement *Measurement `json:"measurement,omitempty"`
	// Shard is the i of the share that the cell belongs to, in a run with a shard.
	Shard int `json:"shard,omitempty"`
	// Rerun is the command that runs this cell alone.
	Rerun string `json:"rerun"`
	// Timeline is the end of the history of a cell that did not pass.
	Timeline []Event `json:"timeline,omitempty"`
	// OmittedEvents counts the events that the timeline leaves out.
	OmittedEvents int `json:"omittedEvents,omitempty"`
	// Chart is set for a cell that did not pass, in a contract about placing things on clusters.
	Chart *Chart `json:"chart,omitempty"`
	// Evidence is the folder, beside the report, with that cell's objects and logs.
	Evidence string `json:"evidence,omitempty"`
}

// Check is a step that checks a clause.
type Check struct {
	Name   string `json:"name,omitempty"`
	Clause string `json:"clause,omitempty"`
}

// Measurement is how the subject bore a load. No figure in it bears on a verdict.
type Measurement struct {
	// Requests counts those of every actor, the steps included.
	Requests  int       `json:"requests"`
	Latencies []Latency `json:"latencies"`
}

// Latency is how long one sort of reaction took. Its percentiles are by nearest rank.
type Latency struct {
	Name       string  `json:"name"`
	Samples    int     `json:"samples"`
	P50Seconds float64 `json:"p50Seconds"`
	P90Seconds float64 `json:"p90Seconds"`
	P99Seconds float64 `json:"p99Seconds"`
	MaxSeconds float64 `json:"maxSeconds"`
}

// Failure is one broken promise.
type Failure struct {
	Clause string `json:"clause"`
	// Check is the name of the step or the invariant.
	Check    string `json:"check"`
	Source   string `json:"source"`
	Expected string `json:"expected"`
	Seen     string `json:"seen"`
	// Gap is the id of the known gap that explains the failure, if one does.
	Gap string `json:"gap,omitempty"`
}

// Gap is a known gap of the subject.
type Gap struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	Link   string `json:"link"`
}

// Event is one line of a timeline.
type Event struct {
	// Seconds is the time since the cell began.
	Seconds float64 `json:"seconds"`
	Actor   string  `json:"actor"`
	// Cluster is empty for the hub.
	Cluster string `json:"cluster,omitempty"`
	Action  string `json:"action"`
	Object  string `json:"object,omitempty"`
	Detail  string `json:"detail,omitempty"`
}
