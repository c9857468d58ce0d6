package reports

import (
	"fmt"
	"slices"
	"strings"
)

// Line is the result in one line, for live progress.
func (r Result) Line() string {
	if r.Outcome == Unsupported {
		return Printable(fmt.Sprintf("%-11s %s: %s", r.Outcome, r.ID, r.Message))
	}
	return Printable(fmt.Sprintf("%-11s %s (%.2fs)", r.Outcome, r.ID, r.DurationSeconds))
}

// ColourLine is Line with the outcome in an ANSI colour, for a terminal.
func (r Result) ColourLine() string {
	const red, green, yellow, magenta, faint = "31", "32", "33", "35", "2"
	colour := faint
	switch r.Outcome {
	case Passed:
		colour = green
	case Failed, GapClosed:
		colour = red
	case KnownGap:
		colour = yellow
	case Error:
		colour = magenta
	}
	outcome := Printable(string(r.Outcome))
	return "\x1b[" + colour + "m" + outcome + "\x1b[0m" + strings.TrimPrefix(r.Line(), outcome)
}

// Explain says in plain text why a cell did not pass, and how to look further.
func (r Result) Explain() string {
	var text strings.Builder
	line := func(format string, arguments ...any) { fmt.Fprintf(&text, format+"\n", arguments...) }
	line("%s: %s", r.ID, r.Title)
	if r.Message != "" {
		line("  %s", strings.ReplaceAll(r.Message, "\n", "\n  "))
	}
	for _, failure := range r.Failures {
		line("  %s broken at %s (%s)", failure.Clause, failure.Check, failure.Source)
		line("    expected: %s", failure.Expected)
		line("    seen:     %s", strings.ReplaceAll(failure.Seen, "\n", "\n    "))
		if failure.Gap != "" {
			line("    known gap: %s", failure.Gap)
		}
	}
	if unmade := r.notChecked(); unmade != "" {
		line("  %s", unmade)
	}
	if len(r.Timeline) > 0 {
		line("  timeline:")
	}
	for _, event := range r.Timeline {
		line("    %s", event)
	}
	if cut := r.timelineCut(); cut != "" {
		line("    (%s)", cut)
	}
	if r.Evidence != "" {
		line("  objects and logs, beside the report: %s", r.Evidence)
	}
	line("  rerun: %s", r.Rerun)
	return Printable(text.String())
}

// String is the event as a line of a timeline.
func (e Event) String() string {
	return strings.TrimRight(fmt.Sprintf("%6.3fs %-12s %s  %s", e.Seconds, e.Actor, e.deed(), e.Detail), " ")
}

func (e Event) deed() string {
	deed := strings.TrimSpace(e.Action + " " + e.Object)
	if e.Cluster != "" {
		deed += " on " + e.Cluster
	}
	return deed
}

// needsAttention reports whether the result makes the run's exit code other than zero by itself.
func (r Result) needsAttention() bool {
	return r.Outcome == Failed || r.Outcome == GapClosed || r.Outcome == Error
}

// Summary is the end of a run as a terminal shows it.
func (r *Report) Summary() string {
	var text strings.Builder
	for _, result := range r.Results {
		if result.needsAttention() {
			fmt.Fprintf(&text, "\n%s %s", strings.ToUpper(string(result.Outcome)), result.Explain())
		}
	}
	if gaps := r.openGaps(); len(gaps) > 0 {
		text.WriteString("\n")
		for _, gap := range gaps {
			fmt.Fprintf(&text, "KNOWN GAP %s (%s): %s\n", gap.ID, plural(len(gap.cells), "cell"), gap.Reason)
		}
	}
	for _, result := range r.Results {
		if unmade := result.notChecked(); unmade != "" && !result.needsAttention() {
			fmt.Fprintf(&text, "  in %s, %s\n", result.ID, unmade)
		}
	}
	fmt.Fprintf(&text, "\n%s %s on %s %s\n", r.Subject.Name, r.Subject.Version, r.Run.Backend, r.Run.KubernetesVersion)
	r.summarizeRoles(&text)
	if len(r.Run.Clusters) > 0 {
		fmt.Fprintf(&text, "Clusters: %s\n", strings.Join(r.Run.Clusters, ", "))
	}
	r.summarizeAccess(&text)
	for _, latency := range r.latencies() {
		fmt.Fprintf(&text, "%s: %s\n", latency.Name, latency.Value)
	}
	for _, notice := range slices.Concat(r.Subject.Remarks, r.cautions(), r.notices()) {
		text.WriteString(notice + "\n")
	}
	if r.Run.Error != "" {
		fmt.Fprintf(&text, "The run ended early: %s\n", r.Run.Error)
	}
	fmt.Fprintf(&text, "%s in %.1fs\n", r.totalsLine(), r.Run.DurationSeconds)
	return Printable(text.String())
}

func (r *Report) summarizeRoles(text *strings.Builder) {
	var width, roleWidth int
	for _, contract := range r.Contracts {
		width = max(width, len(contract.Name))
		for _, role := range contract.Roles {
			roleWidth = max(roleWidth, len(role.Name))
		}
	}
	for _, contract := range r.Contracts {
		if r.setAside(contract) {
			fmt.Fprintf(text, "  %-*s %s\n", width, contract.Name, r.asideLine(contract))
			continue
		}
		for _, role := range contract.Roles {
			// The other formats list every role. Here one that the run had nothing to do with would hide those that it had.
			if role.Verdict == Untested && (!role.Real || r.Run.Partial) && len(contract.Roles) > 1 {
				continue
			}
			fmt.Fprintf(text, "  %-*s %-*s %-8s %s%s\n", width, contract.Name, roleWidth, role.Name, role.player(), r.boundedVerdict(contract, role), contract.mark())
			// In a partial run they would list every clause that was left out.
			if !r.Run.Partial {
				text.WriteString(r.reasonLines(contract, role, "    "))
			}
		}
	}
}

func (r *Report) summarizeAccess(text *strings.Builder) {
	var admins []string
	for _, access := range r.Subject.Access {
		if access.ServiceAccount == "" && len(access.Forbidden) == 0 {
			admins = append(admins, access.Process)
			continue
		}
		fmt.Fprintf(text, "Process %s %s\n", access.Process, access.rights())
		for _, request := range access.Forbidden {
			fmt.Fprintf(text, "  %s\n", request)
		}
	}
	if len(admins) > 0 {
		fmt.Fprintf(text, "These ran as admin, so their RBAC was not tested: %s\n", strings.Join(admins, ", "))
	}
	for _, access := range r.Subject.Access {
		if len(access.OtherWrites) > 0 {
			fmt.Fprintf(text, "Process %s wrote to kinds that the contract does not list: %s\n", access.Process, strings.Join(access.OtherWrites, "; "))
		}
	}
}
