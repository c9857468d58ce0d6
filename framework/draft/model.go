package draft

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
)

// draft is all that is known of an operator. The templates read its exported fields.
type draft struct {
	Name string
	samples
	invocation
	crds contract.CRDs

	// Kinds are those that have a history, owners first.
	Kinds        []*kind
	Watch        time.Duration
	ReactsWithin time.Duration
	// NoFakes says why the workloads never turn ready, and is empty if they do.
	NoFakes string

	// Built and Edited say how many objects of each kind there are once the samples are created, and once they are edited.
	Built, Edited []count
	Children      []*child
	// Lags are the kinds whose cache a successor is tried with.
	Lags []*lag
	// HasStatus is true if the operator writes that of the first owner. Generation is the CEL for one that has caught up, if it can.
	HasStatus  bool
	Generation string
	// Stuck is true if a deletion did not finish.
	Stuck bool

	// LeftOut says, by the name of a part of the templates, why that is commented out.
	LeftOut map[string]string
	// remarks are the notes that go with no part.
	remarks []string
}

// count is how many objects of a kind there are. Own of them belong to the first owner.
type count struct {
	Kind       *kind
	Count, Own int
}

// child is an object that the operator makes. Its name is empty if that is generated, and it is then the only one of its kind.
type child struct {
	target
	// Key names it in the id of a cell.
	Key string
	// Own is true if it belongs to the first owner.
	Own bool
	// Follows is the part of it, such as spec, that the edits change, if they change any.
	Follows string
	// Lost says what was seen if the operator did not restore it.
	Lost string
}

// lag is a kind whose watch is held while an object is replaced. LeftOut says why it is not, if it is not.
type lag struct {
	Kind    *kind
	LeftOut string
}

// The parts of the templates that can be left out.
const (
	partEdit       = "edit"
	partRestart    = "restart"
	partRestore    = "restore"
	partGeneration = "generation"
	partDelete     = "delete"
	partLeftovers  = "leftovers"
	partSuccessor  = "successor"
	partPair       = "pair"
)

var partNames = map[string]string{
	partEdit: "the edits", partRestart: "RESTART-1", partRestore: "RESTORE-1", partGeneration: "GENERATION-1",
	partDelete: "DELETE-1", partLeftovers: "DELETE-2", partSuccessor: "SUCCESSOR-1", partPair: "PAIR-1",
}

func newDraft(options Options) (d *draft, err error) {
	d = &draft{Watch: cmp.Or(options.Watch, DefaultWatch), LeftOut: map[string]string{}}
	if options.CRDs != "" {
		if d.crds, err = subject.ReadCRDs(options.CRDs); err != nil {
			return nil, fmt.Errorf("--crds: %w", err)
		} else if len(d.crds) == 0 {
			return nil, fmt.Errorf("--crds: %s holds no CustomResourceDefinition", options.CRDs)
		}
	}
	d.invocation, err = newInvocation(options)
	if err = errors.Join(err, d.readSamples(options.Samples)); err != nil {
		return nil, err
	}
	d.Name = strings.ToLower(d.Owners[0].Kind.Kind)
	return d, nil
}

// leaveOut keeps the first reason for each part.
func (d *draft) leaveOut(why string, parts ...string) {
	for _, part := range parts {
		d.LeftOut[part] = cmp.Or(d.LeftOut[part], why)
	}
}

func (d *draft) notes() []string {
	var made []string
	for _, c := range d.Built {
		made = append(made, fmt.Sprint(c.Count, " ", c.Kind.Kind))
	}
	notes := []string{fmt.Sprintf("It makes %s, and reacts within %s.", cmp.Or(strings.Join(made, ", "), "no object"), d.ReactsWithin)}
	if d.NoFakes != "" {
		notes = append(notes, "Left out: the fakes that make its workloads ready, because "+d.NoFakes,
			"Left out: END-1 for the status of the samples, because it cannot report success without those.")
	}
	byReason := map[string][]string{}
	for part, why := range d.LeftOut {
		byReason[why] = union(byReason[why], partNames[part])
	}
	for _, why := range slices.Sorted(maps.Keys(byReason)) {
		notes = append(notes, fmt.Sprintf("Left out: %s, because %s", strings.Join(byReason[why], ", "), why))
	}
	within := func(part, what, why string) {
		if why != "" && d.LeftOut[part] == "" {
			notes = append(notes, fmt.Sprintf("Left out: %s for %s, because %s", partNames[part], what, why))
		}
	}
	for _, k := range d.Kinds {
		within(partLeftovers, k.Kind, k.Left)
	}
	for _, c := range d.Children {
		within(partRestore, strings.TrimSpace(c.Kind.Kind+" "+c.Name), c.Lost)
	}
	for _, l := range d.Lags {
		within(partSuccessor, "a lagging cache of "+l.Kind.Kind, l.LeftOut)
	}
	return append(notes, d.remarks...)
}
