package reports

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// printable keeps a subject's output from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line is the result in one line, for live progress.
func (r Result) Line() string {
	if r.Outcome == Unsupported {
		return printable(fmt.Sprintf("%-11s %s: %s", r.Outcome, r.ID, r.Message))
	}
	return printable(fmt.Sprintf("%-11s %s (%.2fs)", r.Outcome, r.ID, r.DurationSeconds))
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
	if len(r.Timeline) > 0 {
		line("  timeline:")
	}
	for _, event := range r.Timeline {
		line("    %s", event)
	}
	if r.Evidence != "" {
		line("  objects and logs, beside the report: %s", r.Evidence)
	}
	line("  rerun: %s", r.Rerun)
	return printable(text.String())
}

// String is the event as a line of a timeline.
func (e Event) String() string {
	return strings.TrimRight(fmt.Sprintf("%6.3fs %-12s %s %s  %s", e.Seconds, e.Actor, e.Action, e.Object, e.Detail), " ")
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
	fmt.Fprintf(&text, "\n%s %s on %s %s\n", r.Subject.Name, r.Subject.Version, r.Run.Backend, r.Run.KubernetesVersion)
	for _, contract := range r.Contracts {
		for _, role := range contract.Roles {
			fmt.Fprintf(&text, "  %-10s %-13s %-8s %s\n", contract.Name, role.Name, role.player(), role.Verdict)
		}
	}
	if r.Run.Partial {
		text.WriteString(partialNotice + "\n")
	}
	if r.Run.Error != "" {
		fmt.Fprintf(&text, "The run ended early: %s\n", r.Run.Error)
	}
	fmt.Fprintf(&text, "%s in %.1fs\n", r.totalsLine(), r.Run.DurationSeconds)
	return printable(text.String())
}

const partialNotice = "This run is partial, so it shows no role to conform."

func (r Role) player() string {
	if r.Real {
		return "subject"
	}
	return "fake"
}

func (r *Report) totalsLine() string {
	var parts []string
	for _, outcome := range outcomes {
		if count := r.Totals[outcome]; count > 0 || outcome == Passed || outcome == Failed {
			parts = append(parts, fmt.Sprintf("%d %s", count, outcome))
		}
	}
	return strings.Join(parts, ", ")
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// openGap is a known gap and the cells in which it was seen.
type openGap struct {
	Gap
	cells []Result
}

func (r *Report) openGaps() []openGap {
	var gaps []openGap
	for _, result := range r.Results {
		for _, gap := range result.Gaps {
			if !slices.ContainsFunc(result.Failures, func(failure Failure) bool { return failure.Gap == gap.ID }) {
				continue
			}
			i := slices.IndexFunc(gaps, func(open openGap) bool { return open.ID == gap.ID })
			if i < 0 {
				i, gaps = len(gaps), append(gaps, openGap{Gap: gap})
			}
			gaps[i].cells = append(gaps[i].cells, result)
		}
	}
	return gaps
}
