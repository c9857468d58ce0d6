package plan

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"

	"github.com/fleetproof/fleetproof/matrix"
)

var (
	repeatSuffix = regexp.MustCompile(`\+repeat-\d+$`)
	shardPattern = regexp.MustCompile(`^([1-9]\d{0,3})/([1-9]\d{0,3})$`)
)

// schedule orders and repeats the cases, groups them into batches, and keeps the run's shard of those.
func (p *Plan) schedule() error {
	keys := map[*Case]string{}
	for _, c := range p.Cases {
		keys[c] = c.processSetKey()
	}
	slices.SortStableFunc(p.Cases, func(a, b *Case) int {
		return cmp.Or(slices.Index(p.Contracts, a.Contract)-slices.Index(p.Contracts, b.Contract), cmp.Compare(keys[a], keys[b]))
	})
	once := p.Cases
	for n := 2; n <= p.Repeat; n++ {
		for _, c := range once {
			again := *c
			again.ID = fmt.Sprintf("%s+repeat-%d", c.ID, n)
			p.Cases = append(p.Cases, &again)
		}
	}
	p.Listed, p.Batches = p.Cases, batch(p.Cases, cmp.Or(p.Subject.CellsAtOnce, matrix.MaxCellsAtOnce))
	if err := p.keepShard(); err != nil {
		return err
	}
	if seed := p.Shuffle; seed != 0 {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It must be repeatable, not secret.
		random.Shuffle(len(p.Batches), func(i, j int) { p.Batches[i], p.Batches[j] = p.Batches[j], p.Batches[i] })
	}
	for _, c := range p.Cases {
		if c.Unsupported == "" {
			p.Members[c.Contract] = max(p.Members[c.Contract], c.Members)
		}
	}
	return nil
}

func batch(cases []*Case, size int) (batches [][]*Case) {
	open := map[string]int{}
	for _, c := range cases {
		key := c.batchKey()
		i, exists := open[key]
		if !exists || key == "" || len(batches[i]) == size ||
			slices.ContainsFunc(batches[i], func(other *Case) bool { return other.Cell.Token() == c.Cell.Token() }) {
			i, batches = len(batches), append(batches, nil)
		}
		open[key], batches[i] = i, append(batches[i], c)
	}
	return batches
}

func (p *Plan) keepShard() error {
	shard := p.Filter.Shard
	if shard == "" {
		return nil
	}
	parts := append(shardPattern.FindStringSubmatch(shard), "", "", "")
	own, _ := strconv.Atoi(parts[1])
	shards, _ := strconv.Atoi(parts[2])
	if own == 0 || own > shards {
		return fmt.Errorf("a shard is i/n with i from 1 to n, such as 2/4, not %q", shard)
	}
	// Unsupported cases are dealt out apart, so that each shard gets its share of those that run.
	dealt := map[bool]int{}
	for _, cases := range p.Batches {
		runs := cases[0].Unsupported == ""
		for _, c := range cases {
			c.shard = dealt[runs]%shards + 1
		}
		dealt[runs]++
	}
	if dealt[true] < shards {
		return fmt.Errorf("the cells that can run make %d groups, too few for %d shards", dealt[true], shards)
	}
	p.Batches = slices.DeleteFunc(p.Batches, func(cases []*Case) bool { return cases[0].shard != own })
	p.Cases = slices.Concat(p.Batches...)
	return nil
}

// CheckClusterLimit refuses a plan whose cases would take the subject past Options.MaxClusters, before any is built.
func (p *Plan) CheckClusterLimit() error {
	if limit, wanted := p.MaxClusters, Builds(p.Cases); limit != nil && wanted > *limit {
		return fmt.Errorf("these cells build %d clusters, and --max-clusters is %d; fleetproof list shows which, and --label-filter core needs the fewest", wanted, *limit)
	}
	return nil
}
