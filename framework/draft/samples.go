package draft

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/matrix"
)

// samples are the user's objects.
type samples struct {
	// Owners are those that the operator is for, and Inputs the others, such as a Secret that an owner names.
	Owners, Inputs []*sample
	// Edits each hold a merge patch as their object.
	Edits []*sample
	// Twin is the first owner under another name.
	Twin       *sample
	Namespaces []string
}

// target names an object.
type target struct {
	Kind            *kind
	Namespace, Name string
}

// Target lets a template name the part of a sample or a child.
func (t target) Target() target { return t }

type sample struct {
	target
	Fixture string
	Object  matrix.Object
}

// Samples lists the inputs and then the owners.
func (s samples) Samples() []*sample { return slices.Concat(s.Inputs, s.Owners) }

func (s samples) isOwner(k *kind) bool {
	return slices.ContainsFunc(s.Owners, func(owner *sample) bool { return owner.Kind == k })
}

// ButInputs returns the further key of an expectation that keeps it from counting the inputs of a kind, or "".
func (s samples) ButInputs(k *kind) string {
	var names []string
	for _, input := range s.Inputs {
		if input.Kind == k {
			names = append(names, strconv.Quote(literal(input.Name)))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ", where: " + text("!(object.metadata.name in ["+strings.Join(names, ", ")+"])")
}

func (d *draft) readSamples(paths []string) error {
	var all []*sample
	latest := map[target]matrix.Object{}
	for _, path := range paths {
		objects, err := manifest.Read(path)
		if err == nil && len(objects) == 0 {
			err = errors.New(path + " holds no object")
		}
		if err != nil {
			return fmt.Errorf("--sample: %w", err)
		}
		for _, object := range objects {
			s, err := d.newSample(object.Unstructured)
			if err == nil && s != nil && latest[s.target] != nil {
				err = d.addEdit(s, latest[s.target])
			} else if s != nil {
				s.Fixture, all = fmt.Sprint("sample-", len(all)+1), append(all, s)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", object.Source, err)
			} else if s != nil {
				latest[s.target] = s.Object
			}
		}
	}
	if len(all) == 0 {
		return errors.New("give --sample a file with an object for the operator to act on")
	}
	d.sortSamples(all)
	return nil
}

// newSample returns nil for a Namespace, which outlasts cells.
func (d *draft) newSample(object *unstructured.Unstructured) (*sample, error) {
	k := d.kindOf(object.GroupVersionKind())
	switch {
	case k == nil:
		return nil, fmt.Errorf("%s of %s is not built in, and --crds does not serve it", object.GetKind(), object.GetAPIVersion())
	case object.GetName() == "":
		return nil, errors.New("a sample needs metadata.name")
	case k.Group == "" && k.Kind == "Namespace":
		d.addNamespace(object.GetName())
		return nil, nil
	}
	s := &sample{target: target{Kind: d.list(k), Name: object.GetName()}, Object: object.Object}
	if k.Namespaced {
		s.Namespace = cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
		d.addNamespace(s.Namespace)
	}
	// A sample may have been read from a cluster.
	object.SetNamespace(s.Namespace)
	delete(s.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences", "finalizers"} {
		unstructured.RemoveNestedField(s.Object, "metadata", field)
	}
	return s, nil
}

func (d *draft) addNamespace(name string) {
	builtIn := []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, "kube-node-lease"}
	if !slices.Contains(builtIn, name) && !slices.Contains(d.Namespaces, name) {
		d.Namespaces = append(d.Namespaces, name)
	}
}

func (d *draft) addEdit(s *sample, earlier matrix.Object) error {
	if s.Object["apiVersion"] != s.Kind.APIVersion() || earlier["apiVersion"] != s.Kind.APIVersion() {
		return fmt.Errorf("%s %s and its edits must all have the apiVersion %s", s.Kind.Kind, s.Name, s.Kind.APIVersion())
	}
	// Both came from JSON.
	before, _ := json.Marshal(earlier)
	after, _ := json.Marshal(s.Object)
	edit := &sample{target: s.target}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(patch, &edit.Object)
	}
	if err == nil && len(edit.Object) == 0 {
		return fmt.Errorf("%s %s is given again with no change; a sample of the same name is an edit", s.Kind.Kind, s.Name)
	}
	d.Edits = append(d.Edits, edit)
	return err
}

// sortSamples takes the custom objects for owners, or else the first.
func (d *draft) sortSamples(all []*sample) {
	custom := slices.ContainsFunc(all, func(s *sample) bool { return s.Kind.definition != nil })
	for _, s := range all {
		if s.Kind.definition != nil || (!custom && s.Kind == all[0].Kind) {
			d.Owners = append(d.Owners, s)
		} else {
			d.Inputs = append(d.Inputs, s)
		}
	}
	// Teardown goes by this order, and must delete nothing that the operator would make again.
	slices.SortStableFunc(d.Kinds, func(a, b *kind) int {
		rank := map[bool]int{false: 1}
		return rank[d.isOwner(a)] - rank[d.isOwner(b)]
	})
	first := d.Owners[0]
	d.Twin = &sample{target: target{first.Kind, first.Namespace, first.Name + "-twin"}, Fixture: "twin"}
	d.Twin.Object = renamed(first.Object, first.Name, d.Twin.Name).(matrix.Object)
	// These may be the name by chance.
	twin := unstructured.Unstructured{Object: d.Twin.Object}
	twin.SetNamespace(first.Namespace)
	twin.SetKind(first.Kind.Kind)
}

// renamed copies a JSON value with a new name in place of each text that is the old one, since a spec may name its children.
func renamed(value any, from, to string) any {
	switch value := value.(type) {
	case matrix.Object:
		object := matrix.Object{}
		for key, item := range value {
			object[key] = renamed(item, from, to)
		}
		return object
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = renamed(item, from, to)
		}
		return list
	case string:
		if value == from {
			return to
		}
	}
	return value
}
