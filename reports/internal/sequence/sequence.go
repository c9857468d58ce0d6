// Package sequence computes the geometry of a sequence diagram, in pixels.
package sequence

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The text is monospaced at 12px, so its width can be known without a font.
const (
	charWidth  = 7.3
	lineHeight = 15
	gutter     = 64
	minWidth   = 860
	headHeight = 40
)

// Step is something that an actor did.
type Step struct {
	Time, Actor string
	// Server is what the actor wrote to. A step without one is a note on the actor's lane.
	Server       string
	Text, Detail string
	Refused      bool
}

// Diagram has a lane for each actor, then one for each server.
type Diagram struct {
	Width, Height int
	Lanes         []Lane
	Rows          []Row
}

// Lane is a box from Left to Left+Width, with a line down from X.
type Lane struct {
	Name           string
	X, Left, Width int
	Server         bool
}

// Row is an arrow at Y, or a dot when To is zero, under its lines of text.
type Row struct {
	Time        string
	From, To, Y int
	Refused     bool
	Lines       []Line
}

// Line is text that starts at X, Y.
type Line struct {
	Text   string
	X, Y   int
	Detail bool
}

// New lays out the steps, or returns nil when there are none.
func New(steps []Step) *Diagram {
	if len(steps) == 0 {
		return nil
	}
	d := &Diagram{Width: gutter, Height: headHeight}
	for _, step := range steps {
		d.lane(step.Actor, false)
	}
	for _, step := range steps {
		if step.Server != "" {
			d.lane(step.Server, true)
		}
	}
	lastActor := 0
	for _, step := range steps {
		lastActor = max(lastActor, d.lane(step.Actor, false))
	}
	const minText = 400
	d.Width = max(d.Width, minWidth, lastActor+minText)
	for _, step := range steps {
		d.add(step)
	}
	return d
}

// lane returns the X of a lane, which it adds if it is new.
func (d *Diagram) lane(name string, server bool) int {
	const padding, gap, narrowest = 16, 24, 96
	i := slices.IndexFunc(d.Lanes, func(lane Lane) bool { return lane.Name == name && lane.Server == server })
	if i < 0 {
		width := max(int(float64(utf8.RuneCountInString(name))*charWidth)+padding, narrowest)
		i, d.Lanes = len(d.Lanes), append(d.Lanes, Lane{Name: name, X: d.Width + width/2, Left: d.Width, Width: width, Server: server})
		d.Width += width + gap
	}
	return d.Lanes[i].X
}

func (d *Diagram) add(step Step) {
	row := Row{Time: step.Time, From: d.lane(step.Actor, false), Refused: step.Refused}
	if step.Server != "" {
		row.To = d.lane(step.Server, true)
	}
	const margin = 8
	x := row.From + margin
	for i, text := range []string{step.Text, step.Detail} {
		for _, line := range wrap(text, int(float64(d.Width-x-margin)/charWidth)) {
			d.Height += lineHeight
			row.Lines = append(row.Lines, Line{Text: line, X: x, Y: d.Height, Detail: i > 0})
		}
	}
	row.Y = d.Height + margin
	d.Height = row.Y + margin
	d.Rows = append(d.Rows, row)
}

// wrap breaks at spaces, and within a word that is longer than a line.
func wrap(text string, width int) (lines []string) {
	for _, word := range strings.Fields(text) {
		for piece := range slices.Chunk([]rune(word), width) {
			if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last])+1+len(piece) <= width {
				lines[last] += " " + string(piece)
			} else {
				lines = append(lines, string(piece))
			}
		}
	}
	return lines
}
