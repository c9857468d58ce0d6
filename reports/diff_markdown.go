package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// These keep a diff within what a comment on a pull request may hold.
const maxDiffRows, maxDiffNote = 50, 160

// Markdown renders the diff for a pull request.
func (d *Diff) Markdown() string {
	m := &markdown{}
	older, newer := d.older.Subject, d.newer.Subject
	m.line("## Compliance: %s %s → %s %s\n", older.Name, older.Version, newer.Name, newer.Version)
	m.line("**%s, %s opened**, %s closed, %s fixed, %s no longer covered, %s.\n", plural(len(d.regressions), "regression"), plural(len(d.opened), "gap"),
		plural(len(d.closed), "gap"), plural(len(d.fixed), "cell"), plural(len(d.lost), "cell"), plural(len(d.added), "new cell"))
	for _, caveat := range d.caveats() {
		m.line("> %s\n", caveat)
	}
	d.markdownVerdicts(m)
	d.markdownChanges(m, "Regressions", d.regressions)
	markdownGapChanges(m, "Gaps opened", d.opened, nil)
	markdownGapChanges(m, "Gaps closed", d.closed, d.newer.openGaps())
	d.markdownChanges(m, "Fixed", d.fixed)
	d.markdownChanges(m, "Coverage lost", d.lost)
	d.markdownChanges(m, "New cells", d.added)
	return withoutCommands(m.String())
}

func (d *Diff) caveats() (caveats []string) {
	if slices.ContainsFunc(d.lost, d.undecided) {
		caveats = append(caveats, "The new run could not tell in cells that the old one judged, so a regression may be hidden.")
	}
	if failing := len(slices.DeleteFunc(slices.Clone(d.added), func(c change) bool { return c.after.Outcome != Failed })); failing > 0 {
		caveats = append(caveats, plural(failing, "new cell")+" failed. A new cell is not a regression.")
	}
	if d.older.Run.Partial {
		caveats = append(caveats, "The old run is partial.")
	}
	if d.newer.Run.Partial {
		caveats = append(caveats, "The new run is partial.")
	}
	if before, after := d.older.Run.mode(), d.newer.Run.mode(); before != after {
		caveats = append(caveats, fmt.Sprintf("The mode changed from (%s) to (%s).", before, after))
	}
	return caveats
}

func (d *Diff) markdownVerdicts(m *markdown) {
	var rows [][]string
	listed := map[[2]string]bool{}
	for _, contract := range slices.Concat(d.newer.Contracts, d.older.Contracts) {
		for _, role := range contract.Roles {
			key := [2]string{contract.Name, role.Name}
			if before, after := d.older.verdictOf(contract.Name, role.Name), d.newer.verdictOf(contract.Name, role.Name); before != after && !listed[key] {
				rows = append(rows, []string{contract.label(), role.Name, string(before), string(after)})
			}
			listed[key] = true
		}
	}
	m.section("Verdicts", []string{"Contract", "Role", "Was", "Is"}, rows)
}

func (r *Report) contract(name string) Contract {
	if i := slices.IndexFunc(r.Contracts, func(contract Contract) bool { return contract.Name == name }); i >= 0 {
		return r.Contracts[i]
	}
	return Contract{}
}

func (r *Report) verdictOf(contract, name string) Verdict {
	for _, role := range r.contract(contract).Roles {
		if role.Name == name {
			return role.Verdict
		}
	}
	return Untested
}

func (d *Diff) markdownChanges(m *markdown, title string, changes []change) {
	var rows [][]string
	for _, c := range changes {
		cell := c.after.ID + d.newer.contract(c.after.Contract).mark()
		if c.after.ID == "" {
			cell = c.before.ID + d.older.contract(c.before.Contract).mark()
		}
		rows = append(rows, []string{cell, string(cmp.Or(c.before.Outcome, "absent")), string(cmp.Or(c.after.Outcome, "absent")), shorten(c.after.gist())})
	}
	m.section(title, []string{"Cell", "Was", "Is", "Note"}, rows)
}

// markdownGapChanges says of a gap that is among stillOpen that it closed only in part.
func markdownGapChanges(m *markdown, title string, gaps, stillOpen []openGap) {
	const maxCells = 3
	var rows [][]string
	for _, gap := range gaps {
		var ids []string
		for _, cell := range gap.cells[:min(len(gap.cells), maxCells)] {
			ids = append(ids, cell.ID)
		}
		cells := strings.Join(ids, ", ")
		if more := len(gap.cells) - len(ids); more > 0 {
			cells += fmt.Sprintf(" and %d more", more)
		}
		if i := slices.IndexFunc(stillOpen, func(open openGap) bool { return open.ID == gap.ID }); i >= 0 {
			cells += "; still open in " + plural(len(stillOpen[i].cells), "other cell")
		}
		rows = append(rows, []string{gap.ID, shorten(gap.Reason), cells})
	}
	m.section(title, []string{"Gap", "Reason", "Cells"}, rows)
}

func shorten(text string) string {
	if letters := []rune(text); len(letters) > maxDiffNote {
		return string(letters[:maxDiffNote-1]) + "…"
	}
	return text
}

// section writes a table under a heading, or nothing when there are no rows.
func (m *markdown) section(title string, columns []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.line("### %s\n", title)
	m.header(columns...)
	for _, row := range rows[:min(len(rows), maxDiffRows)] {
		m.row(row...)
	}
	if len(rows) > maxDiffRows {
		m.line("\nAnd %s more.", fmt.Sprint(len(rows)-maxDiffRows))
	}
	m.line("")
}
