package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/mutate"
	"github.com/fleetproof/fleetproof/matrix"
)

// plan returns a plan for the mutant's one cell. It copies what it changes, since mutants share the options.
func (m mutant) plan(options framework.Options, original *framework.Contract) (*framework.Plan, error) {
	contract, subject := *original, *options.Subject.Subject
	subject.Processes = slices.Clone(subject.Processes)
	role := contract.Clause(m.clause).Role
	if a, ours := actorFor(role); ours {
		a.cast(&subject)
	}
	if role == "placer" {
		contract.CRDs = slices.Concat(contract.CRDs, placementCRDs(options.Contracts, contract.Contract))
	}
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
	for i := range subject.Processes {
		if process := &subject.Processes[i]; slices.Contains(process.Roles, role) {
			process.Env, process.Command = map[string]string{variable: m.id(), racesVariable: strconv.FormatBool(m.losesRaces)}, withFlags(process.Command, m.flags)
			if m.other != "" {
				process.Env[otherVariable] = "${" + m.other + ".kubeconfig}"
			}
		}
	}
	options.Contracts, options.Subject.Subject = slices.Clone(options.Contracts), &subject
	options.Contracts[slices.Index(options.Contracts, original)] = &contract
	cell := m.cell
	if m.listed != nil {
		cell = mutate.Selector(*m.listed)
	}
	options.Filter.Contracts, options.Filter.Cells, options.Thorough = []string{contract.Name}, []string{cell}, m.thorough
	plan, err := framework.NewPlan(options)
	if err == nil && len(plan.Cases) != 1 {
		err = fmt.Errorf("%s names %d cells, not one", m.cell, len(plan.Cases))
	}
	return plan, err
}

// placementCRDs returns the model of a ClusterResourcePlacement that the hardened subject brings to another contract.
func placementCRDs(contracts []*framework.Contract, wanting *matrix.Contract) (crds framework.CRDs) {
	for _, contract := range contracts {
		crds = append(crds, contract.BundledCRDs["hardened"]...)
	}
	return slices.DeleteFunc(framework.CRDsOf(wanting, crds), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Names.Plural != rollouts.Resource
	})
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
