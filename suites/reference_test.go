package suites_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites"
)

var update = flag.Bool("update", false, "rewrite docs/clauses.md")

func scenariosOf(contract *matrix.Contract, clause string) (names []string) {
	for _, scenario := range contract.Scenarios {
		if slices.ContainsFunc(scenario.Cells, func(cell *matrix.Cell) bool { return slices.Contains(cell.Clauses, clause) }) {
			names = append(names, "`"+strings.TrimPrefix(scenario.ID, contract.Name+"/")+"`")
		}
	}
	return names
}

func TestClauseReferenceIsCurrent(t *testing.T) {
	g := NewWithT(t)
	options, err := suites.Request{Subject: "hardened"}.Options()
	g.Expect(err).NotTo(HaveOccurred())
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "_", `\_`).Replace
	page := "# Clauses\n\n<!-- Generated from matrix/contracts by: go generate ./suites -->\n\n" +
		"A MUST is what the contract's sources say, or that a role stays up. A SHOULD is a recommendation, with its reason in [SPIKE.md](../SPIKE.md).\n" +
		"Each clause's id is also a label. A clause with no scenario is an invariant, which every cell of its role checks.\n"
	for _, contract := range options.Contracts {
		cells := 0
		for _, scenario := range contract.Scenarios {
			cells += len(scenario.Cells)
		}
		page += fmt.Sprintf("\n## %s\n\n%s. Version %s has %d cells.", contract.Name, escape(contract.Title), contract.Version, cells)
		if contract.Provisional {
			page += " It is provisional."
		}
		page += "\n\n| Clause | Role | Level | Promise | Scenarios |\n|---|---|---|---|---|\n"
		for _, clause := range contract.Clauses {
			page += fmt.Sprintf("| %s | %s | %s | %s | %s |\n", clause.ID, clause.Role, clause.Level, escape(clause.Text),
				strings.Join(scenariosOf(contract.Contract, clause.ID), ", "))
		}
	}
	const path = "../docs/clauses.md"
	if *update {
		g.Expect(os.WriteFile(path, []byte(page), 0o600)).To(Succeed())
	}
	saved, err := os.ReadFile(path)
	g.Expect(string(saved) == page, err).To(BeTrue(), "docs/clauses.md is stale: run go generate ./suites")
}
