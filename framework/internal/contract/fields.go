package contract

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix"
)

// Schemas returns the schema of one of a contract's kinds, or nil if that is not known.
type Schemas func(kind string) *match.Schema

// SchemasIn returns the schemas that CRDs give, taking the first of several for one kind.
func SchemasIn(c *Contract, crds CRDs) Schemas {
	return func(kind string) *match.Schema {
		if _, version := FindCRD(crds, c.Kind(kind)); version != nil && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			return match.OfObject(version.Schema.OpenAPIV3Schema)
		}
		return nil
	}
}

// AsStored returns a partial object of one of the contract's kinds as the API server would store it.
func AsStored(c *matrix.Contract, schemas Schemas, kind string, fields matrix.Object) matrix.Object {
	return match.AsStored(c.Kind(kind).GroupVersionKind(), match.WithBooleans(fields, func() *match.Schema { return schemas(kind) }))
}

// CheckFields refuses each field in a contract's roles and invariants that its kind could not have.
// A check on such a field could never fail.
func CheckFields(c *Contract, schemas Schemas) error {
	var errs []error
	report := func(err error, at ...string) {
		if err != nil {
			errs = append(errs, c.At(at...).Errorf("%s: %w", at[2], err))
		}
	}
	for i, role := range c.Roles {
		for _, kind := range slices.Sorted(maps.Keys(role.Writes)) {
			for _, path := range role.Writes[kind] {
				if !slices.Contains([]string{"create", "delete", "*", "spec", "status"}, path) && path != "metadata.+" {
					report(match.Writable(path, schemas(kind)), "roles", strconv.Itoa(i), "writes", kind)
				}
			}
		}
	}
	for i, kind := range c.Kinds {
		for _, path := range kind.Varies {
			report(match.Writable(path, schemas(kind.Kind)), "kinds", strconv.Itoa(i), "varies")
		}
	}
	for key, rules := range map[string][]matrix.Invariant{"invariants": c.Contract.Invariants, "convergence": c.ConvergenceRules} {
		for i, rule := range rules {
			variables := map[string]string{"object": rule.Kind, "oldObject": rule.Kind}
			report(checkExpression(rule.When, variables, schemas), key, strconv.Itoa(i), "when")
			report(checkExpression(rule.Rule, variables, schemas), key, strconv.Itoa(i), "rule")
		}
	}
	for i, role := range c.Roles {
		for n := 0; role.Fake != nil && n < len(role.Fake.Reactors); n++ {
			report(checkReactor(c, schemas, role.Fake.Reactors[n]), "roles", strconv.Itoa(i), "fake", "reactors", strconv.Itoa(n))
		}
	}
	return errors.Join(errs...)
}

// CheckMutant is CheckFields for one of the contract's mutants, or nil. It is apart because a mutant may
// name a field that a subject's own CRDs lack, and that must not stop the cells which run without it.
func CheckMutant(c *Contract, mutant *matrix.Mutant, schemas Schemas) error {
	if mutant == nil {
		return nil
	}
	var errs []error
	i := slices.IndexFunc(c.Mutants, func(other matrix.Mutant) bool { return other.ID() == mutant.ID() })
	if i < 0 {
		// It was derived from a write that the API server took.
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(mutant.Mutations())) {
		mutation := mutant.Mutations()[key]
		fixed, expressions, _ := c.MutationParts(mutation) // Loading the contract has reported any fault.
		if err := checkParts(c, schemas, mutation.Kind, expressions, mutation.Kind, fixed); err != nil {
			errs = append(errs, c.At("mutants", strconv.Itoa(i), key).Errorf("%s: %w", key, err))
		}
	}
	return errors.Join(errs...)
}

func checkReactor(c *Contract, schemas Schemas, reactor matrix.Reactor) error {
	fixed, expressions, _ := c.ReactorParts(reactor) // Loading the contract has reported any fault.
	var kind string
	var fields matrix.Object
	if fixed.Create != nil {
		kind, fields = c.KindOf(fixed.Create.Object).Kind, fixed.Create.Object
	} else if patch := fixed.Patch; patch != nil {
		if kind, fields = cmp.Or(patch.Target.Kind, reactor.Kind), patch.Merge; patch.Status != nil {
			fields = matrix.Object{"status": patch.Status}
		}
	}
	return checkParts(c, schemas, reactor.Kind, expressions, kind, fields)
}

// checkParts checks expressions whose object is of one kind, and the fields that they set on one of another.
func checkParts(c *Contract, schemas Schemas, kind string, expressions []string, written string, fields matrix.Object) error {
	for _, expression := range expressions {
		if err := checkExpression(expression, map[string]string{"object": kind, "oldObject": kind}, schemas); err != nil {
			return err
		}
	}
	if len(fields) == 0 || written == "" {
		return nil
	}
	return match.Possible(written, AsStored(c.Contract, schemas, written, fields), schemas(written))
}

// CheckSteps is CheckFields for the expectations of a script.
func CheckSteps(c *Contract, script *matrix.Script, schemas Schemas) error {
	var errs []error
	variables := map[string]string{}
	for _, step := range script.Steps {
		if step.Create != nil && step.Create.Object["apiVersion"] == nil {
			variables["saved."+step.Create.As], _ = step.Create.Object["kind"].(string)
		}
		for expectation := step.Expectation(); expectation != nil && expectation.Metric == ""; expectation = expectation.OnlyAfter {
			kind := expectation.Target.Kind
			variables["object"] = kind
			err := checkExpression(expectation.Where, variables, schemas)
			if err != nil {
				err = fmt.Errorf("where: %w", err)
			} else if len(expectation.Match) > 0 {
				err = match.Possible("match", AsStored(c.Contract, schemas, kind, expectation.Match), schemas(kind))
			}
			if err == nil && expectation.Current && !match.ObservesGeneration(schemas(kind)) {
				err = fmt.Errorf("current: a %s has no observedGeneration, in its status or its conditions", kind)
			}
			if err != nil {
				errs = append(errs, step.Position.Errorf("%w", err))
			}
			variables["saved."+expectation.As] = kind
		}
	}
	return errors.Join(errs...)
}

// checkExpression is given the kind of each variable that holds an object.
func checkExpression(expression string, variables map[string]string, schemas Schemas) error {
	for _, use := range celpath.Uses(expression) {
		kind, skip := variables[use.Path[0]], 1
		if len(use.Path) > 2 && use.Path[0] == "objects" {
			kind, skip = use.Path[1], 3
		} else if len(use.Path) > 3 && use.Path[0] == "clusters" {
			kind, skip = use.Path[2], 4
		} else if len(use.Path) > 2 && use.Path[0] == "saved" {
			kind, skip = variables["saved."+use.Path[1]], 2
		}
		switch {
		case kind == "" || len(use.Path) <= skip:
		case kind == "Secret" && use.Path[skip] == "stringData":
			return errors.New("a Secret's stringData is never read back: the API server stores it under data, in base64")
		default:
			if err := match.Readable(use, skip, schemas(kind)); err != nil {
				return err
			}
		}
	}
	return nil
}
