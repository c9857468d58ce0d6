package evidence

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

// A chart has at most so many moments. Of those, up to afterBreach follow the first breach.
const maxMoments, afterBreach = 24, 6

// Chart draws the first placement with a write that broke something, or else the one written last. It is nil if there is none.
func Chart(cell *record.Cell, causes []check.Cause, deliver func(history.Version) *history.Delivery) *reports.Chart {
	if cell == nil || deliver == nil || len(cell.Clusters) == 0 {
		return nil
	}
	breaks := func(version history.Version) bool {
		return slices.Contains(causes, check.Cause{Revision: version.Revision})
	}
	versions, chart := cell.Clusters[0].Versions, &reports.Chart{}
	for _, version := range versions {
		if delivery := deliver(version); delivery != nil {
			if chart.Placement = delivery.Placement; breaks(version) {
				break
			}
		}
	}
	var states []map[string]reports.Holding
	live, clusters := map[types.UID]*history.Delivery{}, map[string]bool{}
	for _, version := range versions {
		delivery := deliver(version)
		if delivery != nil && delivery.Placement == chart.Placement {
			live[version.Object.GetUID()], clusters[delivery.Cluster] = delivery, true
			if version.Change == history.Removed || version.Object.GetDeletionTimestamp() != nil {
				delete(live, version.Object.GetUID())
			}
		} else if !breaks(version) {
			continue
		}
		if state := holdings(live); len(states) == 0 || breaks(version) || !maps.Equal(state, states[len(states)-1]) {
			states = append(states, state)
			chart.Moments = append(chart.Moments, reports.Moment{Seconds: record.Seconds(version.At.Sub(cell.Began)), Breaks: breaks(version)})
		}
	}
	if len(clusters) == 0 {
		return nil
	}
	end := len(states)
	if first := slices.IndexFunc(chart.Moments, func(moment reports.Moment) bool { return moment.Breaks }); first >= 0 {
		end = min(end, first+1+afterBreach)
	}
	start := max(0, end-maxMoments)
	chart.Moments = chart.Moments[start:end]
	for _, cluster := range slices.Sorted(maps.Keys(clusters)) {
		row := reports.ChartRow{Cluster: cluster}
		for _, state := range states[start:end] {
			row.Holdings = append(row.Holdings, state[cluster])
		}
		chart.Rows = append(chart.Rows, row)
	}
	return chart
}

// holdings sums up each cluster's deliveries. It is ready only if all are.
func holdings(live map[types.UID]*history.Delivery) map[string]reports.Holding {
	versions, unready := map[string][]string{}, map[string]bool{}
	for _, delivery := range live {
		versions[delivery.Cluster] = append(versions[delivery.Cluster], delivery.Version)
		unready[delivery.Cluster] = unready[delivery.Cluster] || !delivery.Ready
	}
	state := map[string]reports.Holding{}
	for cluster, held := range versions {
		slices.Sort(held)
		state[cluster] = reports.Holding{Version: strings.Join(slices.Compact(held), "+"), Ready: !unready[cluster]}
	}
	return state
}
