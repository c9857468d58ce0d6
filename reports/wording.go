package reports

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/utils/ptr"
)

// This file words what several formats say, so that they say it alike.

// notices are what a reader must know before trusting the verdicts.
func (r *Report) notices() (notices []string) {
	if shard := r.Run.Filter.Shard; shard != "" {
		notices = append(notices, fmt.Sprintf("This is shard %s. Join all shards with fleetproof report merge.", shard))
		if r.count(r.inOtherShard) == len(r.Results) {
			notices = append(notices, "No cell fell to this shard, so it tested nothing; use fewer shards.")
		}
	}
	if missing := r.idleShards(); len(missing) > 0 {
		notices = append(notices, "These shards are missing or ran nothing: "+strings.Join(missing, ", ")+".")
	}
	if r.Run.Debug {
		notices = append(notices, "This run was for debugging.")
	}
	if r.Run.Partial {
		notices = append(notices, "This run is partial, so it shows no role to conform.")
	}
	if i := slices.IndexFunc(r.Results, r.lacks); i >= 0 {
		notices = append(notices, fmt.Sprintf("The run fails --require-complete with %s, such as %s: %s",
			plural(r.lacking(), "unsupported cell"), r.Results[i].ID, firstLine(r.Results[i].Message)))
	}
	return notices
}

// cautions are what the user may want to mend, although no verdict depends on it.
func (r *Report) cautions() (cautions []string) {
	for _, warning := range r.Run.Warnings {
		cautions = append(cautions, "Warning: "+warning)
	}
	for _, contract := range r.Contracts {
		if idle := r.idleInvariants(contract); len(idle) > 0 {
			cautions = append(cautions, fmt.Sprintf("These invariants of %s judged no write: %s", contract.Name, strings.Join(idle, ", ")))
		}
		for _, role := range contract.Roles {
			if advice := r.watchOf(contract, role.Name).advice(); advice != "" {
				cautions = append(cautions, fmt.Sprintf("Role %s of %s was %s", role.Name, contract.Name, advice))
			}
		}
	}
	return cautions
}

// notChecked is empty for a cell that made all its checks.
func (r Result) notChecked() string {
	if len(r.Unmade) == 0 {
		return ""
	}
	var checks []string
	for _, check := range r.Unmade {
		if check.Clause != "" {
			check.Name += " (" + check.Clause + ")"
		}
		checks = append(checks, check.Name)
	}
	return "not checked: " + strings.Join(checks, ", ")
}

// timelineCut is empty for a whole timeline.
func (r Result) timelineCut() string {
	if r.OmittedEvents == 0 {
		return ""
	}
	return "the timeline is cut, and leaves out " + plural(r.OmittedEvents, "event")
}

// idleShards returns the shards of a merged report in which no cell has an outcome.
func (r *Report) idleShards() (idle []string) {
	ran := map[int]bool{}
	for _, result := range r.Results {
		ran[result.Shard] = ran[result.Shard] || result.Outcome != NotRun
	}
	for _, index := range slices.Sorted(maps.Keys(ran)) {
		if index > 0 && !ran[index] && r.Run.Filter.Shard == "" {
			idle = append(idle, fmt.Sprint(index))
		}
	}
	return idle
}

func (r *Report) totalsLine() string {
	var parts []string
	elsewhere := r.count(r.inOtherShard)
	for _, outcome := range outcomes {
		count := r.Totals[outcome]
		if outcome == NotRun {
			count -= elsewhere
		}
		if count > 0 || outcome == Passed || outcome == Failed {
			parts = append(parts, fmt.Sprintf("%d %s", count, outcome))
		}
	}
	line := strings.Join(parts, ", ")
	if elsewhere > 0 {
		line += fmt.Sprintf(" (%d left to other shards)", elsewhere)
	}
	return line
}

// fact is a row of the table that says how a run was made.
type fact struct{ Name, Value string }

func (r *Report) facts() []fact {
	filter := r.Run.Filter
	narrowing := slices.Concat(filter.Contracts, []string{filter.Label}, filter.Cells, filter.Scenarios)
	facts := []fact{
		{"Harness", "fleetproof " + r.Run.HarnessVersion},
		{"Harness commit", r.Run.HarnessCommit},
		{"Kubernetes", r.Run.platform()},
		{"API server flags", words(r.Run.APIServer)},
		{"Clusters", strings.Join(r.Run.Clusters, ", ")},
		{"Started", fmt.Sprintf("%s, and took %.1f s", r.Run.StartedAt.UTC().Format("2006-01-02 15:04:05 UTC"), r.Run.DurationSeconds)},
		{"Mode", r.Run.mode()},
		{"Filter", cmp.Or(strings.TrimSpace(strings.Join(narrowing, " ")), "none")},
		{"Shard", filter.Shard},
	}
	for _, contract := range r.Contracts {
		facts = append(facts, fact{"Contract " + contract.label(), "version " + contract.Version + ", CRDs " + contract.CRDDigest})
	}
	facts = append(facts, fact{"CRDs that no contract of this run covers", strings.Join(r.Subject.UncoveredCRDs, ", ")})
	for _, binary := range r.Subject.Binaries {
		facts = append(facts, fact{"Process " + binary.Process, binary.File + " " + binary.Digest})
	}
	if config := r.Subject.Config; config != nil {
		facts = append(facts, config.facts()...)
	} else {
		facts = append(facts, fact{"Settings and arguments", "not recorded in this report"})
	}
	for _, access := range r.Subject.Access {
		facts = append(facts, fact{"Access of " + access.Process, strings.TrimSpace(access.rights() + " " + strings.Join(access.Forbidden, "; "))},
			fact{"Writes of " + access.Process + " to other kinds", strings.Join(access.OtherWrites, "; ")})
	}
	facts = append(facts, fact{"Remarks", strings.Join(r.Subject.Remarks, " ")})
	return slices.DeleteFunc(append(facts, r.latencies()...), func(f fact) bool { return f.Value == "" })
}

func (c SubjectConfig) facts() []fact {
	facts := []fact{{"Settings", pairs(c.Settings)}, {"reactsWithin", c.ReactsWithin}, {"Budgets", pairs(c.Budgets)}}
	for _, process := range c.Processes {
		facts = append(facts, fact{"Roles of " + process.Name, strings.Join(process.Roles, ", ")}, fact{"Arguments of " + process.Name, words(process.Arguments)})
	}
	return facts
}

func pairs(values map[string]string) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		all = append(all, name+"="+word(values[name]))
	}
	return strings.Join(all, ", ")
}

func words(values []string) string {
	var all []string
	for _, value := range values {
		all = append(all, word(value))
	}
	return strings.Join(all, " ")
}

// word quotes a value whose ends would not show in a list.
func word(value string) string {
	if value == "" || strings.ContainsFunc(value, unicode.IsSpace) {
		return strconv.Quote(value)
	}
	return value
}

// joinSome leaves out the parts that are empty.
func joinSome(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func (r *Report) latencies() (facts []fact) {
	for _, result := range r.Results {
		for _, l := range ptr.Deref(result.Measurement, Measurement{}).Latencies {
			facts = append(facts, fact{
				fmt.Sprintf("Latency of %s in %s", l.Name, result.ID),
				fmt.Sprintf("p50 %gs, p90 %gs, p99 %gs, max %gs, of %s", l.P50Seconds, l.P90Seconds, l.P99Seconds, l.MaxSeconds, plural(l.Samples, "sample")),
			})
		}
	}
	return facts
}

func (r Run) platform() string {
	if r.KubernetesVersion == "" {
		return r.Backend
	}
	return r.KubernetesVersion + " on " + r.Backend
}

func (r Run) mode() string {
	mode := fmt.Sprintf("thorough: %t, faults: %t", r.Thorough, r.Faults)
	if r.Refusals {
		mode += ", refusals: true"
	}
	if r.Upgrade {
		mode += ", upgrade: true"
	}
	if r.RequireComplete {
		mode += ", require-complete: true"
	}
	if r.Debug {
		mode += ", debug: true"
	}
	return mode
}

// rights ends in a colon when the list of what was forbidden is to follow.
func (a Access) rights() string {
	switch {
	case len(a.Forbidden) > 0:
		return "ran as " + cmp.Or(a.ServiceAccount, "admin") + " and was refused with 403:"
	case a.ServiceAccount == "":
		return "ran as admin"
	}
	return "ran as " + a.ServiceAccount + " and was refused nothing"
}

func (c Contract) mark() string {
	if c.Provisional {
		return " (provisional)"
	}
	return ""
}

func (c Contract) label() string { return c.Name + c.mark() }

// setAside reports whether a contract may be shown in one line. It may not if any of its cells has more to say.
func (r *Report) setAside(contract Contract) bool {
	return contract.Undeclared && !slices.ContainsFunc(r.Results, func(result Result) bool {
		return result.Contract == contract.Name && result.Outcome != Unsupported && result.Outcome != NotRun
	})
}

func (r *Report) asideLine(contract Contract) string {
	cells := r.count(func(result Result) bool { return result.Contract == contract.Name && !r.inOtherShard(result) })
	if cells == 0 {
		return "provisional, and not declared by the subject"
	}
	return fmt.Sprintf("provisional, and not declared by the subject: %s untested", plural(cells, "cell"))
}

func (r Role) player() string {
	if r.Real {
		return "subject"
	}
	return "fake"
}

// webLink is the gap's link if it is safe to follow, and otherwise empty.
func (g Gap) webLink() string {
	link, err := url.Parse(g.Link)
	if err != nil || (link.Scheme != "https" && link.Scheme != "http") || link.Host == "" || strings.ContainsAny(g.Link, "<> \n") {
		return ""
	}
	return withoutControls(link.String())
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
