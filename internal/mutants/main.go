// Command mutants proves that each clause's checks can fail. It runs every deliberate
// misbehaviour against the cell that should catch it, and is also the misbehaving program.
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

	"github.com/fleetproof/fleetproof/internal/fakecmd"
	"github.com/fleetproof/fleetproof/internal/process"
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
}

func (m mutant) id() string { return m.clause + "/" + m.name }

func all() []mutant {
	return slices.Concat(claimSchemaMutants(), issuerMutants(), provisionerMutants(), joinMutants(), namespaceMutants(), workMutants(),
		annotationMutants(), layerMutants(), providerMutants(), classMutants(), hcpMutants())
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
	flag.Parse()
	chosen := slices.DeleteFunc(all(), func(m mutant) bool { return !strings.HasPrefix(m.id(), *only) })
	if len(chosen) == 0 {
		return errors.New("no mutant starts with " + *only)
	}
	for i := range chosen {
		chosen[i].losesRaces = chosen[i].losesRaces || *loseRaces
	}
	return hunt(ctx, chosen, *only == "", os.Stdout)
}

func becomeMutant(ctx context.Context, config *rest.Config) error {
	if os.Getenv(racesVariable) == "true" {
		loseRaces(config)
	}
	for _, m := range all() {
		if m.id() == os.Getenv(variable) && m.misbehave != nil {
			return m.misbehave(ctx, config)
		}
	}
	return nil
}
