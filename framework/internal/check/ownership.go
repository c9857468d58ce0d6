package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// sharedSuffix marks a path whose entries belong to whoever added them.
const sharedSuffix = ".+"

// Ownership holds each actor to the writes that the contract lists for its roles.
func Ownership(c *matrix.Contract) contract.Invariant {
	return contract.Invariant{Name: contract.OwnFields, Expected: "each role writes only its own fields", Judge: func(cell *history.Cell) []history.Breach {
		var breaches []history.Breach
		authors := record.Authors{}
		for _, cluster := range cell.Clusters() {
			for _, version := range cluster.Versions {
				if clause, rights := rightsOf(c, cell.Actors[version.Author], version.Kind); clause != "" {
					if excess := beyondRights(version, rights, authors); excess != "" {
						breaches = append(breaches, history.Breach{Clause: clause, Author: version.Author, Seen: version.Author + " " + excess})
					}
				}
				authors.Learn(version)
			}
		}
		return breaches
	}}
}

// rightsOf joins the rights of an actor's roles. The clause is that of the first role with any.
func rightsOf(c *matrix.Contract, roles []string, kind string) (clause string, rights []string) {
	for _, name := range slices.Backward(roles) {
		role := c.Role(name)
		rights = append(rights, role.Writes[kind]...)
		if role.Ownership != "" && (len(role.Writes[kind]) > 0 || len(rights) == 0 || clause == "") {
			clause = role.Ownership
		}
	}
	return clause, rights
}

// beyondRights says what a version did beyond its author's rights, if anything.
func beyondRights(version history.Version, rights []string, authors record.Authors) string {
	uid, mayCreate := version.Object.GetUID(), slices.Contains(rights, "create")
	if version.Change == history.Created {
		if mayCreate {
			return ""
		}
		return "created " + version.Name()
	}
	if mayCreate && authors.Of(uid, "") == version.Author {
		rights = slices.Concat(rights, []string{"delete", "spec", "metadata.ownerReferences", "metadata" + sharedSuffix})
	}
	if version.Deletes() {
		// What else changes in such a version is the API server's doing.
		if slices.Contains(rights, "delete") {
			return ""
		}
		return "deleted " + version.Name()
	}
	var foreign []string
	for _, edit := range version.Edits() {
		path := strings.Join(edit.Path, ".")
		own := edit.Before == nil || authors.Of(uid, path) == version.Author
		if !slices.ContainsFunc(rights, func(right string) bool {
			prefix, shared := strings.CutSuffix(right, sharedSuffix)
			return (right == "*" || path == prefix || strings.HasPrefix(path, prefix+".")) && (own || !shared)
		}) {
			foreign = append(foreign, path)
		}
	}
	if len(foreign) == 0 {
		return ""
	}
	return fmt.Sprintf("changed %s of %s", strings.Join(foreign, ", "), version.Name())
}
