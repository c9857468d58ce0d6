package framework

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// sharedSuffix marks a path whose entries belong to whoever added them.
const sharedSuffix = ".+"

// ownershipInvariant holds each actor to the writes that the contract lists for its roles.
func ownershipInvariant(contract *matrix.Contract) Invariant {
	return Invariant{Name: ownFields, Expected: "each role writes only its own fields", Judge: func(cell *history.Cell) []history.Breach {
		var breaches []history.Breach
		authors := authorship{}
		for _, cluster := range cell.Clusters() {
			for _, version := range cluster.Versions {
				if clause, rights := rightsOf(contract, cell.Actors[version.Author], version.Kind); clause != "" {
					if overreach := authors.overreach(version, rights); overreach != "" {
						breaches = append(breaches, history.Breach{Clause: clause, Author: version.Author, Seen: version.Author + " " + overreach})
					}
				}
				authors.learn(version)
			}
		}
		return breaches
	}}
}

// rightsOf joins the rights of an actor's roles. The clause is that of the first role with any.
func rightsOf(contract *matrix.Contract, roles []string, kind string) (clause string, rights []string) {
	for _, name := range slices.Backward(roles) {
		role := contract.Role(name)
		rights = append(rights, role.Writes[kind]...)
		if role.Ownership != "" && (len(role.Writes[kind]) > 0 || len(rights) == 0 || clause == "") {
			clause = role.Ownership
		}
	}
	return clause, rights
}

// authorship remembers who created each object and who added each of its fields.
type authorship map[field]string

// field has an empty path for the object itself.
type field struct {
	uid  types.UID
	path string
}

func (a authorship) learn(version history.Version) {
	uid := version.Object.GetUID()
	if version.Change == history.Created {
		a[field{uid, ""}] = version.Author
	}
	for _, edit := range version.Edits() {
		if edit.Before == nil {
			a[field{uid, strings.Join(edit.Path, ".")}] = version.Author
		}
	}
}

// overreach says what a version did beyond its author's rights, if anything.
func (a authorship) overreach(version history.Version, rights []string) string {
	uid, mayCreate := version.Object.GetUID(), slices.Contains(rights, "create")
	if version.Change == history.Created {
		if mayCreate {
			return ""
		}
		return "created " + version.Name()
	}
	if mayCreate && a[field{uid, ""}] == version.Author {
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
		own := edit.Before == nil || a[field{uid, path}] == version.Author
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
