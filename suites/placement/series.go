package placement

import (
	"slices"
	"sort"
)

// series holds the values that one thing has had. State n is that before the history's nth version. Until its first value a thing is nil.
type series[T any] []entry[T]

type entry[T any] struct {
	from  int
	value *T
}

// index returns that of the entry which is in force in a state, or -1.
func (s series[T]) index(state int) int {
	return sort.Search(len(s), func(i int) bool { return s[i].from > state }) - 1
}

func (s series[T]) at(state int) *T {
	if i := s.index(state); i >= 0 {
		return s[i].value
	}
	return nil
}

// during returns each value in a window, in order, with nil for a time in which the thing did not exist.
func (s series[T]) during(w window) []*T {
	values := []*T{s.at(w.from)}
	for _, entry := range s[s.index(w.from)+1 : s.index(w.to)+1] {
		values = append(values, entry.value)
	}
	return values
}

// existing is during without the nils.
func (s series[T]) existing(w window) []*T {
	return slices.DeleteFunc(s.during(w), func(value *T) bool { return value == nil })
}

func (s series[T]) ever(w window, is func(*T) bool) bool { return slices.ContainsFunc(s.during(w), is) }

func (s series[T]) always(w window, is func(*T) bool) bool { return all(s.during(w), is) }

// window is a range of states, with both ends.
type window struct{ from, to int }

func all[T any](items []T, is func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !is(item) })
}
