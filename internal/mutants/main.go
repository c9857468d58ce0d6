// Command mutants proves that each clause's checks can fail. It runs every deliberate misbehaviour, the contracts' and
// its own, against the cell that should catch it, and is also the misbehaving program.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/fakecmd"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	// variable tells a process of the subject which mutant it is.
	variable = "FLEETPROOF_MUTANT"
	// racesVariable tells it whether it loses its races.
	racesVariable = "FLEETPROOF_LOSES_RACES"
)

// mutant is the hardened subject with one thing wrong.
type mutant struct {
	clause, name string
	// cell is the one that must catch it, for that clause.
	cell string
	// thorough is set for one that only --thorough can catch.
	thorough bool
	// published runs it on the schema without remedies, for what the hardened one would refuse.
	published bool
	// other is a cluster that it reaches besides its own.
	other string
	// control is set for a run with nothing wrong, which has to pass.
	control bool
	// losesRaces makes each of its conditional writes meet a conflict first.
	losesRaces bool

	// At least one of these says what is wrong.
	schema    *schemaPatch
	flags     []string
	misbehave fakecmd.Interpose
	// listed is the entry in its contract, which the tap applies.
	listed *matrix.Mutant
}

func (m mutant) id() string { return m.clause + "/" + m.name }

// all returns the mutants in Go, and then those that the contracts list.
func all(contracts []*framework.Contract) []mutant {
	mutants := inGo()
	for _, contract := range contracts {
		for _, m := range contract.Mutants {
			mutants = append(mutants, mutant{clause: m.Clause, name: m.Name, cell: m.Cell, listed: &m})
		}
	}
	return mutants
}

func inGo() []mutant {
	return slices.Concat(claimSchemaMutants(), issuerMutants(), provisionerMutants(), joinMutants(), namespaceMutants(), workMutants(),
		annotationMutants(), layerMutants(), providerMutants(), classMutants(), hcpMutants(), placementMutants(), rolloutMutants())
}

func main() {
	ctx, stop := process.Interruptible(context.Background())
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if len(os.Args) > 1 && os.Args[1] == "fake" {
		command := fakecmd.New(becomeMutant)
		command.SetArgs(os.Args[2:])
		return command.ExecuteContext(ctx)
	}
	if len(os.Args) > 2 && os.Args[1] == "actor" {
		return act(ctx, os.Args[2])
	}
	only := flag.String("only", "", "run just the mutants whose CLAUSE/name starts with this")
	loseRaces := flag.Bool("lose-races", false, "make each conditional write of every mutant meet a conflict first")
	oneAClause := flag.Bool("one-a-clause", false, "run just the first mutant of each clause")
	flag.Parse()
	options, err := request.Options()
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(all(options.Contracts), func(m mutant) bool { return !strings.HasPrefix(m.id(), *only) })
	if len(chosen) == 0 {
		return errors.New("no mutant starts with " + *only)
	}
	if *oneAClause {
		seen := map[string]bool{}
		chosen = slices.DeleteFunc(chosen, func(m mutant) (later bool) {
			later, seen[m.clause] = seen[m.clause], true
			return later
		})
	}
	for i := range chosen {
		chosen[i].losesRaces = chosen[i].losesRaces || *loseRaces
	}
	return hunt(ctx, options, chosen, *only == "", os.Stdout)
}

func becomeMutant(ctx context.Context, config *rest.Config) error {
	if os.Getenv(racesVariable) == "true" {
		loseRaces(config)
	}
	for _, m := range inGo() {
		if m.id() == os.Getenv(variable) && m.misbehave != nil {
			return m.misbehave(ctx, config)
		}
	}
	return nil
}
