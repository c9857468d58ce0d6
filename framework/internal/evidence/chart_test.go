package evidence

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
)

// drawn gives a line for each cluster. ! follows a version that is not ready, and the last line has ^ for each breach.
func drawn(t *testing.T, cause uint64, lines ...string) string {
	cell := &record.Cell{Clusters: []record.Cluster{{Versions: historytest.Parse(t, lines...).Versions}}}
	chart := Chart(cell, []check.Cause{{Revision: cause}}, func(version history.Version) *history.Delivery {
		if version.Kind != "Work" {
			return nil
		}
		name, fields := strings.Split(version.Object.GetName(), "."), version.Object.Object
		return &history.Delivery{Placement: name[0], Cluster: name[1], Version: fmt.Sprint(fields["v"]), Ready: fields["ready"] == true}
	})
	if chart == nil {
		return ""
	}
	text := chart.Placement
	for _, row := range chart.Rows {
		text += " / " + row.Cluster + ":"
		for _, holding := range row.Holdings {
			text += " " + map[bool]string{true: "-", false: holding.Version + map[bool]string{false: "!"}[holding.Ready]}[holding.Version == ""]
		}
	}
	text += " / "
	for _, moment := range chart.Moments {
		text += map[bool]string{true: "^", false: "."}[moment.Breaks]
	}
	return text
}

func TestAChart(t *testing.T) {
	g := NewWithT(t)
	const a, b = `hub Work app.a {v: 1, ready: true}`, `hub Work app.b {v: 1, ready: true}`
	g.Expect(drawn(t, 0, `hub Thing a {}`)).To(BeEmpty())
	g.Expect(drawn(t, 5, a, b, `hub Work app.a {other: 1}`, `hub Work app.a {v: 2, ready: false}`, `hub Work app.b gone`, `hub Work other.a {v: 1}`)).
		To(Equal("app / a: 1 1 2! 2! / b: - 1 1 - / ...^"))
	g.Expect(drawn(t, 0, a, `hub Work app.a.envelope {v: 2}`)).To(Equal("app / a: 1 1+2! / .."), "a cluster with two Works")
	g.Expect(drawn(t, 2, a, `hub Run r {}`)).To(Equal("app / a: 1 1 / .^"), "a breach by another kind")

	var long []string
	for n := range 100 {
		long = append(long, fmt.Sprintf(`hub Work app.a {v: %d, ready: true}`, n+1))
	}
	g.Expect(drawn(t, 50, long...)).To(And(HavePrefix("app / a: 33 34 "), HaveSuffix(" 56 / .................^......")))
}
