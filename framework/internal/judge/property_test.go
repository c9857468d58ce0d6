package judge

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

// lawful returns writes that break nothing in the demo contract.
func lawful(random *rand.Rand) (lines list) {
	choices := list{ready, notReady, `scenario Thing b {spec: {size: 1}}`, `helper Thing a {spec: {help: 1}}`, `keeper Thing a {status: {count: 3}}`, "rest"}
	for range random.IntN(12) {
		lines = append(lines, choices[random.IntN(len(choices))])
	}
	return lines
}

func forSeeds(t *testing.T, property func(g Gomega, random *rand.Rand, seed uint64)) {
	for seed := range uint64(60) {
		property(NewWithT(t), rand.New(rand.NewPCG(seed, 0)), seed) //nolint:gosec // It must be repeatable, not secret.
	}
}

func inWindow(t *testing.T, lines list) example {
	return recorded(t, list{create, neverBad}, slices.Concat(list{made, next}, lines, list{next})...)
}

func TestAForbiddenStateAnywhereInTheWindowNeverPasses(t *testing.T) {
	forSeeds(t, func(g Gomega, random *rand.Rand, seed uint64) {
		lines := lawful(random)
		g.Expect(inWindow(t, lines).summary()).To(Equal("passed"), "seed %d", seed)
		lines = slices.Insert(lines, random.IntN(len(lines)+1), bad, notBad)
		// The check's own wait may end anywhere: it holds until the cell does.
		lines = slices.Insert(lines, random.IntN(len(lines)+1), next)
		e := recorded(t, list{create, neverBad}, append(list{made, next}, lines...)...)
		g.Expect(e.summary()).To(Equal("failed / KEEP good: found 1; Thing a"), "seed %d", seed)
	})
}

func TestAForeignWriteAnywhereIsChargedToItsAuthor(t *testing.T) {
	forSeeds(t, func(g Gomega, random *rand.Rand, seed uint64) {
		lines := lawful(random)
		at := random.IntN(len(lines) + 1)
		for author, want := range map[string]reports.Outcome{"keeper": reports.Failed, "helper": reports.Error, "scenario": reports.Passed} {
			with := slices.Insert(slices.Clone(lines), at, author+` Thing a {spec: {stolen: true}}`)
			g.Expect(inWindow(t, with).result().Outcome).To(Equal(want), "seed %d, %s", seed, author)
		}
	})
}

func TestASavedRecordGetsTheSameResult(t *testing.T) {
	forSeeds(t, func(g Gomega, random *rand.Rand, seed uint64) {
		last := list{ready, bad, `keeper Part p {}`, `keeper Thing a {spec: {size: 9007199254740993}}`}[seed%4]
		e := recorded(t, list{create, neverBad, `{holds: {kind: Thing, name: a, where: "object.?status.?count.orValue(0) % 3 == 0", count: 1}}`},
			slices.Concat(list{made, next}, lawful(random), list{last, next, next})...)
		text, err := e.Marshal()
		g.Expect(err).NotTo(HaveOccurred())
		loaded, err := record.Unmarshal(text)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(Cell(e.Spec, loaded).Result).To(And(Equal(e.result()), Not(HaveField("Outcome", reports.Error))), "seed %d", seed)
	})
}
