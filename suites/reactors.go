package suites

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/reactor"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix"
)

// StartFake runs the fake that a contract's YAML gives a role, until the context ends. The options, which may be nil, are
// as under a scenario's fakes. The function that it returns is a scenario's tell.
func StartFake(ctx context.Context, config *rest.Config, contract *matrix.Contract, role string, options matrix.Object) (*reactor.Reactor, func(do string, with matrix.Object) error, error) {
	at := contract.At("roles")
	faked := slices.DeleteFunc(contract.RoleNames(), func(name string) bool { return contract.Role(name).Fake == nil })
	if err := at.Known("role with a fake", role, faked); err != nil {
		return nil, nil, err
	}
	fake := yamlFake{contract, contract.Role(role)}
	start, err := fake.configure(matrix.Arguments{Values: options, Position: at}, framework.Company{Settings: contract.Settings})
	if err != nil {
		return nil, nil, err
	}
	running, err := start(ctx, framework.Access{Hub: config})
	if err != nil {
		return nil, nil, err
	}
	return running.(*reactor.Reactor), func(do string, with matrix.Object) error {
		command, err := fake.parse(do, matrix.Arguments{Values: with, Position: at})
		if err != nil {
			return err
		}
		return command(ctx, running)
	}, nil
}

// addYAMLFakes gives a contract the fakes that its roles describe.
func addYAMLFakes(contract *framework.Contract) {
	for _, role := range contract.Roles {
		if role.Fake == nil {
			continue
		}
		if contract.Fakes == nil {
			contract.Fakes = map[string]framework.Fake{}
		}
		fake := yamlFake{contract.Contract, role}
		contract.Fakes[role.Name] = framework.Fake{Configure: fake.configure, Parse: fake.parse}
	}
}

// yamlFake joins a role's reactors to package reactor, which knows neither YAML nor CEL.
type yamlFake struct {
	contract *matrix.Contract
	role     matrix.Role
}

func knownKeys(sort string, given matrix.Arguments, defaults matrix.Object) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(given.Values)) {
		errs = append(errs, given.Position.Known(sort, name, slices.Sorted(maps.Keys(defaults))))
	}
	return errors.Join(errs...)
}

func (f yamlFake) configure(given matrix.Arguments, cell framework.Company) (framework.StartFake, error) {
	options := reactor.Options{Values: matrix.Settings(f.role.Fake.Options).With(given.Values)}
	reads := slices.Clone(f.role.Reads)
	for _, rule := range f.role.Fake.Reactors {
		fixed, expressions, _ := f.contract.ReactorParts(rule) // Loading the contract has reported any fault.
		for _, use := range celpath.Uses("[" + strings.Join(expressions, ", ") + "]") {
			if len(use.Path) == 2 && use.Path[0] == "objects" {
				reads = append(reads, use.Path[1])
			}
		}
		// What it writes elsewhere may be undone there.
		if fixed.Create != nil {
			reads = append(reads, f.contract.KindOf(fixed.Create.Object).Kind)
		} else if target := targetOf(fixed); target.Kind != "" {
			reads = append(reads, target.Kind)
		}
		options.Rules = append(options.Rules, reactor.Rule{Kind: f.kind(rule.Kind), React: f.react(rule, cell.Settings)})
	}
	for _, kind := range f.contract.Kinds {
		if slices.Contains(reads, kind.Kind) || slices.Contains(reads, celpath.Any) {
			options.Reads = append(options.Reads, kind.GroupVersionKind())
		}
	}
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return reactor.Start(ctx, cmp.Or(access.Home, access.Hub), options)
	}, knownKeys("option", given, f.role.Fake.Options)
}

func (f yamlFake) kind(name string) schema.GroupVersionKind {
	return f.contract.Kind(name).GroupVersionKind()
}

func targetOf(reaction matrix.Reaction) matrix.Target {
	if reaction.Patch != nil {
		return reaction.Patch.Target
	}
	return ptr.Deref(reaction.Delete, matrix.Target{})
}

func (f yamlFake) react(rule matrix.Reactor, settings matrix.Settings) func(reactor.Object, reactor.State) (*reactor.Action, error) {
	return func(object reactor.Object, state reactor.State) (*reactor.Action, error) {
		around := matrix.Surroundings{Objects: map[string][]matrix.Object{}, Options: state.Values, Settings: settings, Now: time.Now()}
		for _, kind := range f.contract.Kinds {
			around.Objects[kind.Kind] = state.Objects[kind.GroupVersionKind()]
		}
		reaction, err := f.contract.React(rule, object, around)
		if reaction == nil || err != nil {
			return nil, err
		}
		own := unstructured.Unstructured{Object: object}
		// Another object is in the namespace of the reactor's own, unless it says otherwise.
		namespace := func(kind matrix.Kind, given string) string {
			if !kind.Namespaced {
				return ""
			}
			return cmp.Or(given, own.GetNamespace(), metav1.NamespaceDefault)
		}
		if reaction.Create != nil {
			created, kind := unstructured.Unstructured{Object: reaction.Create.Object}, f.contract.KindOf(reaction.Create.Object)
			created.SetAPIVersion(cmp.Or(created.GetAPIVersion(), kind.APIVersion))
			created.SetNamespace(namespace(kind, created.GetNamespace()))
			return &reactor.Action{Create: created.Object}, nil
		}
		action := &reactor.Action{Delete: reaction.Delete != nil}
		if patch := reaction.Patch; patch != nil {
			action.Merge, action.Status, action.Conditions = patch.Merge, patch.Status, patch.Conditions
		}
		if target := targetOf(*reaction); target != (matrix.Target{}) {
			kind := f.contract.Kind(cmp.Or(target.Kind, rule.Kind))
			action.Target = &reactor.Target{Kind: kind.GroupVersionKind(), Namespace: namespace(kind, target.Namespace), Name: cmp.Or(target.Name, own.GetName())}
		}
		return action, nil
	}
}

func (f yamlFake) parse(do string, with matrix.Arguments) (framework.Command, error) {
	err := with.Position.Known("message", do, slices.Sorted(maps.Keys(f.role.Fake.Messages)))
	return func(_ context.Context, running fakes.Fake) error {
		return running.(*reactor.Reactor).Set(func(values reactor.Object) (reactor.Object, error) {
			return f.contract.Tell(f.role.Fake, matrix.Message{Do: do, With: with.Values}, values)
		})
	}, cmp.Or(err, knownKeys("parameter", with, f.role.Fake.Messages[do].With))
}
