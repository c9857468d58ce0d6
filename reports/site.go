package reports

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/jsonfile"
	"github.com/fleetproof/fleetproof/reports/internal/owned"
)

// SiteIndex is the first page of a site.
const SiteIndex = "index.html"

// WriteSite turns the reports under dir into a static site in out, and returns how many there were.
// It changes nothing if a report is invalid, or if it would harm a file that it did not write.
func WriteSite(dir, out string) (int, error) {
	if within(dir, out) {
		return 0, fmt.Errorf("the reports in %s are inside the output folder; choose another one", dir)
	}
	saved, err := findReports(dir, out)
	if err != nil {
		return 0, err
	}
	s := &site{files: map[string][]byte{}}
	for _, releases := range groupReleases(saved) {
		var rows []siteRow
		for _, r := range releases {
			rows = append(rows, s.publish(r, slug(r.Version)))
		}
		s.Subjects = append(s.Subjects, siteSubject{Latest: s.publish(releases[0], latest), Releases: rows})
	}
	index, err := execute("site.html", s)
	s.files[SiteIndex] = index
	if err = errors.Join(s.err, err); err != nil {
		return 0, err
	}
	if err := owned.Sync(out, s.files); err != nil {
		return 0, err
	}
	return len(saved), nil
}

// site is what site.html shows, and the files beside it.
type site struct {
	Subjects []siteSubject
	files    map[string][]byte
	err      error
}

type siteSubject struct {
	Latest   siteRow
	Releases []siteRow
}

type siteRow struct {
	Name, Version, Date string
	Badge               siteLink
	Badges, Reports     []siteLink
	Contracts           []*contractStanding
}

type siteLink struct{ Path, Text string }

// publish adds a release's reports and badges under SUBJECT/as.
func (s *site) publish(r *release, as string) siteRow {
	row := siteRow{Name: r.Name, Version: r.Version, Date: r.date(), Contracts: r.standings()}
	base := slug(r.Name) + "/" + as
	for i, report := range r.reports {
		name := "reports/" + base + "/report"
		if i > 0 {
			name += fmt.Sprintf("-%d", i+1)
		}
		page, err := report.html(siteLink{"../../../" + SiteIndex, "All reports"}, siteLink{path.Base(name) + ".json", JSONFile})
		text, jsonErr := report.published()
		s.files[name+".html"], s.files[name+".json"], s.err = page, text, errors.Join(s.err, err, jsonErr)
		row.Reports = append(row.Reports, siteLink{name, strings.Join(slices.Concat([]string{report.Run.platform()}, report.Run.Filter.Contracts), ", ")})
	}
	base = "badges/" + base
	contracts := row.Contracts
	row.Badge = s.badge(base, r.Name+" "+r.Version, overall(contracts...), overallWatch(contracts...), r.remark(contracts))
	row.Badges = append(row.Badges, row.Badge)
	for _, contract := range contracts {
		at, mark := base+"/"+slug(contract.Name), Contract{Provisional: contract.Provisional}.mark()
		row.Badges = append(row.Badges, s.badge(at, contract.Name, overall(contract), overallWatch(contract), mark))
		for _, role := range contract.Roles {
			if link := s.badge(at+"/"+slug(role.Name), contract.Name+" "+role.Name, role.Standing, role.watch, mark); role.Real {
				row.Badges = append(row.Badges, link)
			}
		}
	}
	return row
}

// published is the file as it came, unless its verdicts are not those of its results.
func (r savedReport) published() ([]byte, error) {
	var stored Report
	if problems := (jsonfile.File{Text: r.text}).Decode(&stored); len(problems) == 0 && maps.Equal(stored.conclusions(), r.conclusions()) {
		return r.text, nil
	}
	return marshal(r.Report)
}

func (s *site) badge(at, label string, stands standing, watched watch, remark string) siteLink {
	note := stands.note(watched)
	picture, err := drawBadge(label, stands, remark, note)
	s.files[at+".svg"], s.err = picture, errors.Join(s.err, err)
	return siteLink{at + ".svg", joinSome(label+": "+stands.String()+remark, note)}
}
