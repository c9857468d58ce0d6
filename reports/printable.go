package reports

import (
	"regexp"
	"strings"
	"unicode"
)

// Printable makes text that may hold a subject's output safe for a terminal and for a CI job's log.
// It replaces each control character but newline and tab, and puts a space into what GitHub Actions
// would obey as a workflow command: a line that starts with ::name::, and ##[ anywhere.
// Give it whole lines.
func Printable(text string) string { return withoutCommands(withoutControls(text)) }

func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// The runner passes over any Unicode space before a command, and may pass over invisible characters.
var workflowCommand = regexp.MustCompile(`(?m)^([\t\p{Z}\p{Cf}]*:)(:.*::)`)

func withoutCommands(text string) string {
	if strings.Contains(text, "::") {
		text = workflowCommand.ReplaceAllString(text, "$1 $2")
	}
	return strings.ReplaceAll(text, "##[", "## [")
}
