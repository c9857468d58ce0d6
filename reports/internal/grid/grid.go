// Package grid lays out a scenario's cells by the axes in their ids.
package grid

import (
	"slices"
	"strings"
)

// ID is a cell's id, contract/scenario/axis=value,axis=value+fault, in its parts.
type ID struct {
	Scenario string
	// Point is the axis=value list, and empty for a scenario without axes.
	Point string
	Fault string
}

// Parse splits a cell's id.
func Parse(id string) (parts ID) {
	parts.Scenario, parts.Fault, _ = strings.Cut(id, "+")
	if i := strings.LastIndex(parts.Scenario, "/"); i >= 0 && strings.Contains(parts.Scenario[i:], "=") {
		parts.Scenario, parts.Point = parts.Scenario[:i], parts.Scenario[i+1:]
	}
	return parts
}

// Table has the first axes down its side and the last across its top.
type Table struct {
	RowAxes []string
	Headers []Header
	Rows    []Row
}

// Header is one axis across the top.
type Header struct {
	Axis  string
	Spans []Span
	// Upright is true when the values are too long to lie above their columns.
	Upright bool
}

// Span is a value above one or more columns.
type Span struct {
	Value   string
	Columns int
}

// Row holds a point for each column, or "" where there is no such cell.
type Row struct {
	Values []string
	Points []string
}

// New lays out distinct points. It returns nil unless they share two or more axes.
func New(points []string) *Table {
	const maxColumns, roomyColumns, lettersPerColumn = 36, 4, 2
	axes, values, coordinates := split(points)
	if len(axes) < 2 {
		return nil
	}
	first := len(axes) - 1
	for columns := len(values[first]); first > 1 && columns*len(values[first-1]) <= maxColumns; {
		first--
		columns *= len(values[first])
	}
	var rows, columns [][]int
	for _, coordinate := range coordinates {
		rows, columns = append(rows, coordinate[:first]), append(columns, coordinate[first:])
	}
	rows, columns = distinct(rows), distinct(columns)

	table := &Table{RowAxes: axes[:first]}
	for depth, axis := range axes[first:] {
		header := Header{Axis: axis}
		for i, column := range columns {
			if i == 0 || !slices.Equal(column[:depth+1], columns[i-1][:depth+1]) {
				header.Spans = append(header.Spans, Span{Value: values[first+depth][column[depth]]})
			}
			header.Spans[len(header.Spans)-1].Columns++
		}
		header.Upright = len(columns) > roomyColumns &&
			slices.ContainsFunc(header.Spans, func(span Span) bool { return len(span.Value) > lettersPerColumn*span.Columns+1 && span.Columns < 3 })
		table.Headers = append(table.Headers, header)
	}
	for _, indexes := range rows {
		row := Row{Points: make([]string, len(columns))}
		for axis, index := range indexes {
			row.Values = append(row.Values, values[axis][index])
		}
		table.Rows = append(table.Rows, row)
	}
	for i, coordinate := range coordinates {
		row, _ := slices.BinarySearchFunc(rows, coordinate[:first], slices.Compare)
		column, _ := slices.BinarySearchFunc(columns, coordinate[first:], slices.Compare)
		table.Rows[row].Points[column] = points[i]
	}
	return table
}

// split returns the axes, each one's values in order of appearance, and each point as indexes into those.
func split(points []string) (axes []string, values [][]string, coordinates [][]int) {
	for i, point := range points {
		pairs := strings.Split(point, ",")
		if i == 0 {
			axes, values = make([]string, len(pairs)), make([][]string, len(pairs))
		}
		coordinate := make([]int, len(pairs))
		for j, pair := range pairs {
			axis, value, paired := strings.Cut(pair, "=")
			if !paired || len(pairs) != len(axes) || (i > 0 && axis != axes[j]) {
				return nil, nil, nil
			}
			if !slices.Contains(values[j], value) {
				values[j] = append(values[j], value)
			}
			axes[j], coordinate[j] = axis, slices.Index(values[j], value)
		}
		coordinates = append(coordinates, coordinate)
	}
	return axes, values, coordinates
}

func distinct(lists [][]int) [][]int {
	slices.SortFunc(lists, slices.Compare)
	return slices.CompactFunc(lists, slices.Equal)
}
