package grid_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports/internal/grid"
)

func TestParse(t *testing.T) {
	g := NewWithT(t)
	g.Expect(grid.Parse("c/s")).To(Equal(grid.ID{Scenario: "c/s"}))
	g.Expect(grid.Parse("c/s+lose-1-hub")).To(Equal(grid.ID{Scenario: "c/s", Fault: "lose-1-hub"}))
	g.Expect(grid.Parse("c/s/a=1,b=2+lose-1-hub")).To(Equal(grid.ID{Scenario: "c/s", Point: "a=1,b=2", Fault: "lose-1-hub"}))
}

func TestEachPointSitsUnderItsValues(t *testing.T) {
	NewWithT(t).Expect(grid.New([]string{"a=z,b=1,c=x", "a=z,b=2,c=x", "a=y,b=1,c=w", "a=y,b=2,c=x"})).To(Equal(&grid.Table{
		RowAxes: []string{"a"},
		Headers: []grid.Header{
			{Axis: "b", Spans: []grid.Span{{Value: "1", Columns: 2}, {Value: "2", Columns: 1}}},
			{Axis: "c", Spans: []grid.Span{{Value: "x", Columns: 1}, {Value: "w", Columns: 1}, {Value: "x", Columns: 1}}},
		},
		Rows: []grid.Row{
			{Values: []string{"z"}, Points: []string{"a=z,b=1,c=x", "", "a=z,b=2,c=x"}},
			{Values: []string{"y"}, Points: []string{"", "a=y,b=1,c=w", "a=y,b=2,c=x"}},
		},
	}))
}

func TestIrregularPointsMakeNoTable(t *testing.T) {
	for _, points := range [][]string{nil, {""}, {"a=1", "a=2"}, {"a=1,b=1", "a=1"}, {"a=1,b=1", "a=1,b=1,c=1"}, {"a=1,b=1", "a=1,c=1"}} {
		NewWithT(t).Expect(grid.New(points)).To(BeNil(), "%q", points)
	}
}
