// Package suggest words the complaint about a name that is not known.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown says that name is no known thing of its sort, and offers the nearest that is, or else the choices.
func Unknown(sort, name string, known []string) string {
	const maxListed, maxLength = 20, 200
	complaint := fmt.Sprintf("unknown %s %.*q", sort, maxLength, name)
	nearest, limit := "", max(len(name)/3, 2)+1
	for _, candidate := range known {
		if len(name) > maxLength {
			break
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < limit {
			nearest, limit = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("%s; did you mean %q?", complaint, nearest)
	case len(known) > 0 && len(known) <= maxListed:
		return fmt.Sprintf("%s; choose from %s", complaint, strings.Join(known, ", "))
	}
	return complaint
}
