package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

// hunt runs the mutants on one control plane. With whole, it also requires one for every clause.
func hunt(ctx context.Context, mutants []mutant, whole bool, out io.Writer) (err error) {
	options, err := suites.Request{Subject: "hardened", Progress: os.Stderr}.Options()
	if err != nil {
		return err
	}
	var faults []error
	if whole {
		faults = uncovered(options.Contracts, mutants)
	}
	var worker *framework.Worker
	var caught int
	for _, m := range mutants {
		plan, err := m.plan(options)
		if err != nil {
			return fmt.Errorf("%s: %w", m.id(), err)
		}
		if worker == nil {
			worker = plan.NewWorker()
			defer func() { _ = worker.Close() }()
		}
		result, err := worker.Run(ctx, plan.Cases[0])
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return fmt.Errorf("%s: %w", m.id(), err)
		}
		status := "caught by"
		if err := m.judge(result); err != nil {
			status, faults = "NOT CAUGHT by", append(faults, err)
		} else {
			caught++
		}
		_, _ = fmt.Fprintf(out, "%-15s %-32s %s %s\n", m.clause, m.name, status, result.ID)
	}
	_, _ = fmt.Fprintf(out, "%d of %d mutants caught\n", caught, len(mutants))
	return errors.Join(faults...)
}

func uncovered(contracts []*framework.Contract, mutants []mutant) (faults []error) {
	for _, contract := range contracts {
		for _, clause := range contract.Clauses {
			if !slices.ContainsFunc(mutants, func(m mutant) bool { return m.clause == clause.ID }) {
				faults = append(faults, fmt.Errorf("clause %s has no mutant", clause.ID))
			}
		}
	}
	return faults
}

func (m mutant) judge(result reports.Result) error {
	switch {
	case !slices.Contains(result.Clauses, m.clause):
		return fmt.Errorf("%s names cell %s, which is not one of its clause's", m.id(), result.ID)
	case result.Outcome != reports.Failed:
		return fmt.Errorf("%s survived: the outcome is %s for %s", m.id(), result.Outcome, result.Explain())
	case !slices.ContainsFunc(result.Failures, func(failure reports.Failure) bool { return failure.Clause == m.clause }):
		return fmt.Errorf("%s was caught only by another clause: %s", m.id(), result.Explain())
	}
	return nil
}

// plan returns a plan for the mutant's one cell. It copies what it changes, since mutants share the options.
func (m mutant) plan(options framework.Options) (*framework.Plan, error) {
	i := slices.IndexFunc(options.Contracts, func(contract *framework.Contract) bool { return contract.Clause(m.clause).ID != "" })
	if i < 0 {
		return nil, errors.New("no contract has that clause")
	}
	contract, definition, subject := *options.Contracts[i], *options.Contracts[i].Contract, *options.Subject.Subject
	definition.Scenarios = slices.DeleteFunc(slices.Clone(definition.Scenarios), func(s *matrix.Scenario) bool { return !strings.HasPrefix(m.cell+"/", s.ID+"/") })
	contract.Contract = &definition
	if m.published {
		subject.CRDs = "bundled:as-published"
	}
	if m.schema != nil {
		crds, err := m.schema.apply(contract.BundledCRDs["hardened"])
		if err != nil {
			return nil, err
		}
		contract.BundledCRDs = map[string]framework.CRDs{"hardened": crds}
	}
	subject.Processes = slices.Clone(subject.Processes)
	for i := range subject.Processes {
		if process := &subject.Processes[i]; slices.Contains(process.Roles, contract.Clause(m.clause).Role) {
			process.Env, process.Command = map[string]string{variable: m.id()}, withFlags(process.Command, m.flags)
		}
	}
	options.Contracts, options.Subject.Subject = []*framework.Contract{&contract}, &subject
	options.Filter.Cells, options.Thorough = []string{m.cell}, m.thorough
	plan, err := framework.NewPlan(options)
	if err == nil && len(plan.Cases) != 1 {
		err = fmt.Errorf("%s names %d cells, not one", m.cell, len(plan.Cases))
	}
	return plan, err
}

// withFlags replaces any flag of the same name.
func withFlags(command, flags []string) []string {
	return append(slices.DeleteFunc(slices.Clone(command), func(argument string) bool {
		name, _, _ := strings.Cut(argument, "=")
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	}), flags...)
}

// schemaPatch is one JSON patch operation on each version of a kind's CRD. A nil value removes.
type schemaPatch struct {
	kind, path string
	value      json.RawMessage
}

func (p schemaPatch) apply(crds framework.CRDs) (framework.CRDs, error) {
	operation := fmt.Sprintf(`[{"op": "remove", "path": %q}]`, p.path)
	if p.value != nil {
		operation = fmt.Sprintf(`[{"op": "add", "path": %q, "value": %s}]`, p.path, p.value)
	}
	patch, err := jsonpatch.DecodePatch([]byte(operation))
	if err != nil {
		return nil, err
	}
	crds = slices.Clone(crds)
	i := slices.IndexFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Spec.Names.Kind == p.kind })
	crds[i] = crds[i].DeepCopy()
	for n := range crds[i].Spec.Versions {
		version := &crds[i].Spec.Versions[n]
		text, err := json.Marshal(version)
		if err == nil {
			text, err = patch.Apply(text)
		}
		*version = (apiextensionsv1.CustomResourceDefinitionVersion{})
		if err == nil {
			err = json.Unmarshal(text, version)
		}
		if err != nil {
			return nil, err
		}
	}
	return crds, nil
}
