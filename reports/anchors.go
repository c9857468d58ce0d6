package reports

import (
	"fmt"
	"regexp"
)

// An anchor is made from a name, never from a position, so that a link outlives the release it was made for.

func cellAnchor(id string) string { return escapeAnchor("cell/" + id) }

func gapAnchor(id string) string { return escapeAnchor("gap/" + id) }

func clauseAnchor(contract, id string) string { return escapeAnchor("clause/" + contract + "/" + id) }

var unsafeInAnchor = regexp.MustCompile(`[^A-Za-z0-9/=,+._-]+`)

// escapeAnchor leaves only what a URL, an HTML attribute and a Markdown link all take as it is.
func escapeAnchor(name string) string {
	return unsafeInAnchor.ReplaceAllStringFunc(name, func(unsafe string) (escaped string) {
		for _, b := range []byte(unsafe) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
}

// cellAnchors returns one for each result. Of a repeated cell, the first run with a finding gets the plain one.
func (r *Report) cellAnchors() []string {
	anchors, runs := make([]string, len(r.Results)), map[string]int{}
	for _, withFinding := range []bool{true, false} {
		for i, result := range r.Results {
			if result.hasFinding() != withFinding {
				continue
			}
			anchors[i] = cellAnchor(result.ID)
			if runs[result.ID]++; runs[result.ID] > 1 {
				anchors[i] += fmt.Sprintf("~%d", runs[result.ID])
			}
		}
	}
	return anchors
}
