package endstate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/matrix"
)

// Calm is how a cell ends without a fault.
type Calm struct {
	contract *matrix.Contract
	names    names
	runs     []run
}

// run holds the objects of one end by identity.
type run map[identity]group

// group is the objects of one identity. Only generated names and successors make that more than one.
type group struct {
	stay, made, deleted int
	early               bool
	// values holds, by path, those of the objects that stay, in order.
	values map[string][]string
}

// Learn takes the ends of several calm runs. What differs between them varies by itself.
func Learn(contract *matrix.Contract, ends []End) *Calm {
	c := &Calm{contract: contract, names: learnNames(ends)}
	for _, end := range ends {
		c.runs = append(c.runs, c.group(end))
	}
	return c
}

func (c *Calm) group(end End) run {
	grouped, aliases, one := run{}, c.names.replacer(end), map[bool]int{true: 1}
	for _, o := range end.objects {
		kind := c.contract.Kind(o.kind)
		// A crash rightly loses events, and an error rightly adds some.
		if kind.Resource == "events" {
			continue
		}
		id := identity{o.sort, aliases.Replace(o.GetNamespace()), aliases.Replace(c.names.alias(o))}
		g := grouped[id]
		if g.values == nil {
			g.values = map[string][]string{}
		}
		g.stay, g.made, g.deleted, g.early = g.stay+one[o.stays], g.made+one[o.made], g.deleted+one[o.deleted], g.early || o.early
		if grouped[id] = g; !o.stays {
			continue
		}
		f := flattener{kind, o.GetGeneration(), aliases, fields{}}
		f.add(nil, o.Object)
		for path, value := range f.fields {
			g.values[path] = slices.Sorted(slices.Values(append(g.values[path], value)))
		}
	}
	return grouped
}

// groups returns those of an identity in each calm run.
func (c *Calm) groups(id identity) (all groups) {
	for _, r := range c.runs {
		all = append(all, r[id])
	}
	return all
}

func identities(runs ...run) (all []identity) {
	for _, r := range runs {
		all = slices.AppendSeq(all, maps.Keys(r))
	}
	slices.SortFunc(all, func(a, b identity) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(all)
}

// groups are those of one identity in several runs.
type groups []group

func (all groups) paths() (paths []string) {
	for _, g := range all {
		paths = slices.AppendSeq(paths, maps.Keys(g.values))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func (all groups) bounds(count func(group) int) (least, most int) {
	order := func(a, b group) int { return count(a) - count(b) }
	return count(slices.MinFunc(all, order)), count(slices.MaxFunc(all, order))
}

func (all groups) isEarly() bool {
	return slices.ContainsFunc(all, func(g group) bool { return g.early })
}

func (all groups) varies(path string) bool {
	return slices.ContainsFunc(all, func(g group) bool { return !slices.Equal(g.values[path], all[0].values[path]) })
}

// having counts the runs that have a path, or anything below it.
func (all groups) having(path string) (runs int) {
	for _, g := range all {
		for other := range g.values {
			if other == path || strings.HasPrefix(other, path+separator) {
				runs++
				break
			}
		}
	}
	return runs
}

// parentOfNewKey returns the longest start of a path that every run has.
func (all groups) parentOfNewKey(path string) string {
	for path != "" && all.having(path) < len(all) {
		path = path[:max(strings.LastIndex(path, separator), 0)]
	}
	return path
}

// madeUpKeys returns the maps in which each run has a key of its own, such as a hash.
func (all groups) madeUpKeys() (parents []string) {
	runs := map[string]int{}
	for _, g := range all {
		own := map[string]bool{}
		for path := range g.values {
			if all.varies(path) && all.having(path) == 1 {
				own[all.parentOfNewKey(path)] = true
			}
		}
		for parent := range own {
			if runs[parent]++; runs[parent] == len(all) && parent != "" {
				parents = append(parents, parent)
			}
		}
	}
	return parents
}

// Ignored lists what has been seen to vary by itself, such as "data.password of Secret".
func (c *Calm) Ignored() (ignored []string) {
	for _, id := range identities(c.runs...) {
		calm := c.groups(id)
		if strings.Contains(id.name, "*") {
			ignored = append(ignored, "the generated names of "+id.kind)
		}
		if calm.isEarly() {
			ignored = append(ignored, fmt.Sprintf("%s, which was made before the first step", id))
			continue
		} else if least, most := calm.bounds(stay); least != most {
			ignored = append(ignored, fmt.Sprintf("all of %s but that there are %d to %d", id, least, most))
			continue
		}
		madeUp := calm.madeUpKeys()
		for _, path := range calm.paths() {
			if calm.varies(path) && calm.having(path) == 1 && slices.Contains(madeUp, calm.parentOfNewKey(path)) {
				ignored = append(ignored, fmt.Sprintf("the generated keys in %s of %s", dotted(calm.parentOfNewKey(path)), id.kind))
			} else if calm.varies(path) {
				ignored = append(ignored, dotted(path)+" of "+id.kind)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ignored)))
}

func stay(g group) int { return g.stay }
