package endstate

import (
	"fmt"
	"slices"
	"strings"
)

// State lists the ways in which the objects of an end differ from those of the calm runs. The subject may yet put them right.
func (c *Calm) State(end End) (differences []string) {
	swept := c.group(end)
	for _, id := range identities(append(slices.Clip(c.runs), swept)...) {
		calm, got := c.groups(id), swept[id]
		switch least, most := calm.bounds(stay); {
		case calm.isEarly() || got.early:
		case got.stay == 0 && least > 0:
			differences = append(differences, fmt.Sprintf("%s is missing", id))
		case got.stay > 0 && most == 0:
			differences = append(differences, fmt.Sprintf("%s is there, and is not after a calm run", id))
		case got.stay < least || got.stay > most:
			differences = append(differences, fmt.Sprintf("there are %d of %s, and %d after a calm run", got.stay, id, min(max(got.stay, least), most)))
		case least == most:
			differences = append(differences, calm.fieldDifferences(id, got)...)
		}
	}
	return differences
}

func (all groups) fieldDifferences(id identity, got group) (differences []string) {
	madeUp := all.madeUpKeys()
	for _, path := range append(slices.Clip(all), got).paths() {
		is, was := got.values[path], all[0].values[path]
		switch {
		case all.varies(path):
			// A password is never the same twice, but it has to be there.
			if len(is) > 0 || all.having(path) < len(all) {
				continue
			}
		case slices.Equal(is, was) || (len(was) == 0 && slices.Contains(madeUp, all.parentOfNewKey(path))):
			continue
		}
		hidden := id.kind == "Secret" && strings.HasPrefix(path, "data"+separator)
		shown, calm := show(is, was, hidden), show(was, is, hidden)
		if shown == calm {
			calm = "something else"
		}
		differences = append(differences, fmt.Sprintf("%s: %s is %s, and %s after a calm run", id, dotted(path), shown, calm))
	}
	return differences
}

// show gives the first line of a value that the other lacks. It cuts only the end off, as scrubbing knows a secret by its start.
func show(values, others []string, hidden bool) string {
	const longest = 100
	if len(values) == 0 {
		return "absent"
	} else if hidden {
		return "set"
	}
	lines, otherLines := strings.Split(strings.Join(values, ", "), `\n`), strings.Split(strings.Join(others, ", "), `\n`)
	i := max(slices.IndexFunc(lines, func(line string) bool { return !slices.Contains(otherLines, line) }), 0)
	text := lines[i]
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	if len(lines) > 1 {
		return fmt.Sprintf(`"%s" in line %d of %d`, strings.Trim(text, `"`), i+1, len(lines))
	}
	return text
}

// Differences is State, and also what the subject made or deleted beyond what it does in any calm run.
func (c *Calm) Differences(end End) []string {
	differences, swept := c.State(end), c.group(end)
	for _, id := range identities(swept) {
		calm, got := c.groups(id), swept[id]
		if calm.isEarly() || got.early {
			continue
		}
		if _, most := calm.bounds(func(g group) int { return g.made }); got.made > most {
			differences = append(differences, fmt.Sprintf("the subject made %s %s, and %s in a calm run", id, times(got.made), times(most)))
		}
		if _, most := calm.bounds(func(g group) int { return g.deleted }); got.deleted > most {
			differences = append(differences, fmt.Sprintf("the subject deleted %s %s, and %s in a calm run", id, times(got.deleted), times(most)))
		}
	}
	return differences
}

func times(n int) string {
	if n < 3 {
		return []string{"never", "once", "twice"}[n]
	}
	return fmt.Sprint(n, " times")
}
