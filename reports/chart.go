package reports

import "fmt"

// Chart shows what each member cluster held of one placement, at each moment at which that changed.
type Chart struct {
	Placement string     `json:"placement"`
	Moments   []Moment   `json:"moments"`
	Rows      []ChartRow `json:"rows"`
}

// Moment is a column of a chart.
type Moment struct {
	// Seconds count from the start of the cell.
	Seconds float64 `json:"seconds"`
	// Breaks is true if the write of that moment broke an invariant.
	Breaks bool `json:"breaks,omitempty"`
}

// ChartRow is one cluster, with a holding for each moment.
type ChartRow struct {
	Cluster  string    `json:"cluster"`
	Holdings []Holding `json:"holdings"`
}

// Holding is what a cluster has. The zero value is nothing.
type Holding struct {
	Version string `json:"version,omitempty"`
	Ready   bool   `json:"ready,omitempty"`
}

// chartView adds to a chart the two counts that budgets bound.
type chartView struct {
	*Chart
	Columns []chartColumn
}

type chartColumn struct {
	Time           string
	Breaks         bool
	Ready, Holding int
}

func (c *Chart) view() *chartView {
	if c == nil {
		return nil
	}
	view := &chartView{Chart: c}
	for i, moment := range c.Moments {
		column := chartColumn{Time: fmt.Sprintf("%.2f", moment.Seconds), Breaks: moment.Breaks}
		for _, row := range c.Rows {
			if i < len(row.Holdings) && row.Holdings[i].Version != "" {
				if column.Holding++; row.Holdings[i].Ready {
					column.Ready++
				}
			}
		}
		view.Columns = append(view.Columns, column)
	}
	return view
}
