package reports

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

// release is every report on one version of one subject, the newest run first.
type release struct {
	Name, Version string
	reports       []savedReport
}

// savedReport keeps the file's text, so that a site publishes fields that this release does not know.
type savedReport struct {
	*Report
	text []byte
}

// groupReleases returns each subject's releases, the latest first.
func groupReleases(saved []savedReport) (subjects [][]*release) {
	slices.SortStableFunc(saved, func(a, b savedReport) int { return b.Run.StartedAt.Compare(a.Run.StartedAt) })
	byName := map[string][]*release{}
	for _, report := range saved {
		name, releases := report.Subject.Name, byName[report.Subject.Name]
		i := slices.IndexFunc(releases, func(r *release) bool { return r.Version == report.Subject.Version })
		if i < 0 {
			i, releases = len(releases), append(releases, &release{Name: name, Version: report.Subject.Version})
		}
		releases[i].reports, byName[name] = append(releases[i].reports, report), releases
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sortByVersion(byName[name])
		subjects = append(subjects, byName[name])
	}
	return subjects
}

// sortByVersion leaves the order alone unless every version is a number.
func sortByVersion(releases []*release) {
	parsed := map[*release]*version.Version{}
	for _, r := range releases {
		number, err := version.Parse(r.Version)
		if err != nil {
			return
		}
		parsed[r] = number
	}
	slices.SortStableFunc(releases, func(a, b *release) int {
		switch {
		case parsed[b].LessThan(parsed[a]):
			return -1
		case parsed[a].LessThan(parsed[b]):
			return 1
		}
		return 0
	})
}

func (r *release) date() string { return r.reports[0].Run.StartedAt.UTC().Format(time.DateOnly) }

// contractStanding is the worst that a release's reports say of each role in a contract.
type contractStanding struct {
	Name        string
	Provisional bool
	// Undeclared is true when every report sets the contract aside.
	Undeclared bool
	Roles      []roleStanding
}

type roleStanding struct {
	Name     string
	Real     bool
	Standing standing
	watch    watch
}

// Note qualifies the standing.
func (r roleStanding) Note() string { return r.Standing.note(r.watch) }

func (r *release) standings() (contracts []*contractStanding) {
	for _, report := range r.reports {
		for _, contract := range report.Contracts {
			i := slices.IndexFunc(contracts, func(c *contractStanding) bool { return c.Name == contract.Name })
			if i < 0 {
				i, contracts = len(contracts), append(contracts, &contractStanding{Name: contract.Name, Undeclared: true})
			}
			contracts[i].add(report.Report, contract)
		}
	}
	return contracts
}

func (c *contractStanding) add(report *Report, contract Contract) {
	aside := report.setAside(contract)
	c.Provisional, c.Undeclared = c.Provisional || contract.Provisional, c.Undeclared && aside
	for _, role := range contract.Roles {
		i := slices.IndexFunc(c.Roles, func(known roleStanding) bool { return known.Name == role.Name })
		if i < 0 {
			i, c.Roles = len(c.Roles), append(c.Roles, roleStanding{Name: role.Name})
		}
		// A role that owes no clause has nothing to conform to, and must not hold the others back.
		if !aside && slices.ContainsFunc(contract.Clauses, func(clause Clause) bool { return clause.Role == role.Name }) {
			c.Roles[i].Real, c.Roles[i].Standing = c.Roles[i].Real || role.Real, max(c.Roles[i].Standing, report.standingOf(role))
			if role.Real {
				c.Roles[i].watch = c.Roles[i].watch.and(report.watchOf(contract, role.Name))
			}
		}
	}
}

// overall is conformant only when every role that the subject plays is.
func overall(contracts ...*contractStanding) (worst standing) {
	var untested bool
	for _, contract := range contracts {
		for _, role := range contract.Roles {
			worst, untested = max(worst, role.Standing), untested || (role.Real && role.Standing == standsUntested)
		}
	}
	if untested && worst != standsUntested {
		return max(worst, standsIncomplete)
	}
	return worst
}

// overallWatch is the weakest among the roles that the subject plays.
func overallWatch(contracts ...*contractStanding) (weakest watch) {
	for _, contract := range contracts {
		for _, role := range contract.Roles {
			weakest = weakest.and(role.watch)
		}
	}
	return weakest
}

// remark keeps the badge of a whole release from claiming more than was run.
func (r *release) remark(contracts []*contractStanding) string {
	var names, remarks []string
	var provisional bool
	for _, contract := range contracts {
		if overall(contract) != standsUntested {
			names, provisional = append(names, contract.Name), provisional || contract.Provisional
		}
	}
	if len(names) > 0 && !slices.ContainsFunc(r.reports, func(report savedReport) bool { return len(report.Run.Filter.Contracts) == 0 }) {
		remarks = append(remarks, strings.Join(names, ", ")+" only")
	}
	if provisional {
		remarks = append(remarks, "includes provisional")
	}
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

// latest stands in a path for a subject's latest release.
const latest = "latest"

var unsafeInPath = regexp.MustCompile(`[^a-z0-9._-]+`)

// slug makes a name safe in a path and a URL. One that had to change gets a digest, so that two
// names never share a path, even on a file system that ignores case.
func slug(name string) string {
	const maxLength = 64
	safe := unsafeInPath.ReplaceAllString(strings.ToLower(name), "-")
	safe = strings.Trim(safe[:min(len(safe), maxLength)], "._-")
	if safe == name && name != "" && name != latest && !strings.HasSuffix(name, ".svg") {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s~%x", cmp.Or(safe, "x"), digest[:6])
}
