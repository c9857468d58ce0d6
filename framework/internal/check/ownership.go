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
func Ownership(c *matrix.Contract) Invariant {
	invariant := Invariant{Name: contract.OwnFields, Expected: "each role writes only its own fields"}
	for _, role := range c.Roles {
		if role.Ownership != "" {
			invariant.Clauses = append(invariant.Clauses, role.Ownership)
		}
	}
	invariant.Judge = func(in Input, report func(Breach) bool) Coverage {
		coverage := Coverage{Exercised: true}
		for n, cluster := range in.Record.Clusters {
			authors := record.Authors{}
			for _, version := range cluster.AllVersions() {
				clause, rights := rightsOf(c, in.Record.Actors[version.Author], version.Kind)
				if clause == "" || c.Kind(version.Kind).Implicit {
					authors.Learn(version)
					continue
				}
				if in.IsSubject(version.Author) {
					coverage.Writes++
				}
				if excess := beyondRights(version, rights, authors); excess != "" && !report(breachBy(version.Author, clause, excess, Cause{n, version.Revision})) {
					return coverage
				}
				authors.Learn(version)
			}
			for _, request := range cluster.Requests {
				if clause, excess := forbiddenRequest(c, in.Record.Actors[request.Actor], request); excess != "" && !report(breachBy(request.Actor, clause, excess, Cause{})) {
					return coverage
				}
			}
		}
		return coverage
	}
	return invariant
}

func breachBy(author, clause, did string, cause Cause) Breach {
	return Breach{history.Breach{Clause: clause, Author: author, Seen: author + " " + did}, cause}
}

// forbiddenRequest judges the writes that leave no version: those to other kinds, and those that the tap kept from a shared cluster's objects.
func forbiddenRequest(c *matrix.Contract, roles []string, request record.Request) (clause, excess string) {
	clause, rights := rightsOf(c, roles, request.Kind)
	name := strings.Trim(request.Namespace+"/"+request.Name, "/")
	allowsOthers := func(role string) bool { return c.Role(role).Name != "" && !c.Role(role).WritesNothingElse }
	switch {
	case clause == "":
	case request.Unlisted() != "" && !slices.ContainsFunc(roles, allowsOthers):
		return clause, fmt.Sprintf("wrote to a kind that the contract does not list: %s %s", request.Unlisted(), name)
	case request.Guarded && (len(rights) == 0 || (request.Deletes() && !slices.Contains(rights, "delete"))):
		return clause, fmt.Sprintf("tried to %s %s %s, which is not the run's", request.Verb, request.Kind, name)
	}
	return "", ""
}

// MayWrite reports whether the writes of any of the roles list a dotted path of a kind, or "create".
func MayWrite(c *matrix.Contract, roles []string, kind, path string) bool {
	_, rights := rightsOf(c, roles, kind)
	if slices.Contains(rights, "create") {
		rights = slices.Concat(rights, creatorRights)
	}
	return slices.ContainsFunc(rights, func(right string) bool { return covers(right, path) || strings.HasPrefix(right, path+".") })
}

// creatorRights come with having created an object.
var creatorRights = []string{"delete", "spec", "metadata.ownerReferences", "metadata" + sharedSuffix}

func covers(right, path string) bool {
	prefix := strings.TrimSuffix(right, sharedSuffix)
	return right == "*" || path == prefix || strings.HasPrefix(path, prefix+".")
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
		rights = slices.Concat(rights, creatorRights)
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
			return covers(right, path) && (own || !strings.HasSuffix(right, sharedSuffix))
		}) {
			foreign = append(foreign, path)
		}
	}
	if len(foreign) == 0 {
		return ""
	}
	return fmt.Sprintf("changed %s of %s", strings.Join(foreign, ", "), version.Name())
}
