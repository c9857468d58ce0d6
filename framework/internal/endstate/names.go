package endstate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/matrix"
)

// names is what calm runs show about the names that a subject makes up.
type names struct {
	// runs counts those that had an object of each name.
	runs map[sort]map[string]int
	// madeUp is true for a sort of which each run had an object with a name of its own.
	madeUp map[sort]bool
}

func learnNames(ends []End) names {
	n := names{map[sort]map[string]int{}, map[sort]bool{}}
	for _, end := range ends {
		counted := map[identity]bool{}
		for _, o := range end.objects {
			if id := (identity{sort: o.sort, name: o.GetName()}); !counted[id] && o.GetGenerateName() == "" {
				if counted[id] = true; n.runs[o.sort] == nil {
					n.runs[o.sort] = map[string]int{}
				}
				n.runs[o.sort][o.GetName()]++
			}
		}
	}
	for s, runs := range n.runs {
		n.madeUp[s] = !slices.ContainsFunc(ends, func(end End) bool {
			return !slices.ContainsFunc(end.objects, func(o *object) bool { return o.sort == s && runs[o.GetName()] == 1 })
		})
	}
	return n
}

// alias returns the name by which an object is known in every run.
func (n names) alias(o *object) string {
	if o.GetGenerateName() != "" {
		return o.GetGenerateName() + "*"
	} else if n.madeUp[o.sort] && n.runs[o.sort][o.GetName()] <= 1 {
		return "*"
	}
	return o.GetName()
}

// replacer puts aliases in place of the generated names and the UIDs of one run.
func (n names) replacer(end End) *strings.Replacer {
	// A shorter name could be a part of any text.
	const shortest = 5
	aliases := map[string]string{}
	for _, o := range end.objects {
		if alias := n.alias(o); alias != o.GetName() && len(o.GetName()) >= shortest {
			aliases[o.GetName()] = alias
		}
	}
	// The prefix of a generated name may be the generated name of its owner.
	inPrefix := longestFirst(aliases)
	for name, alias := range aliases {
		aliases[name] = inPrefix.Replace(alias)
	}
	for _, o := range end.objects {
		aliases[string(o.GetUID())] = "(the UID of " + map[bool]string{false: "a deleted "}[o.stays] + o.kind + " " + inPrefix.Replace(n.alias(o)) + ")"
	}
	return longestFirst(aliases)
}

func longestFirst(aliases map[string]string) *strings.Replacer {
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(aliases), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, text, aliases[text])
	}
	return strings.NewReplacer(pairs...)
}

// identity is the same for the objects that stand for each other in different runs.
type identity struct {
	sort
	namespace, name string
}

func (id identity) String() string {
	text := id.kind + " " + strings.TrimPrefix(id.namespace+"/"+id.name, "/")
	if id.place != matrix.Hub {
		text += " on " + id.place
	}
	return text
}
