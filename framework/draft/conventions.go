package draft

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// learnTrouble leaves out what comes after a crash or a loop. The scenario that shows that stays, for verify to report.
func (d *draft) learnTrouble(p probe) {
	if p.Error == "" {
		return
	}
	d.remarks = append(d.remarks, "The calm run went wrong, as verify will report: "+p.trouble())
	const why = "the calm run went wrong before it got that far."
	d.leaveOut(why, partRestore, partSuccessor, partPair, partLeftovers)
	for step, part := range map[string]string{stepEdit: partEdit, stepRestart: partRestart, stepDelete: partDelete} {
		if p.step(step) == nil && (part != partEdit || len(d.Edits) > 0) {
			d.leaveOut(why, part)
		}
	}
}

// The ways in which a status can have caught up, in CEL.
const (
	statusIsCurrent    = "object.?status.?observedGeneration.orValue(0) == object.metadata.generation"
	conditionIsCurrent = "object.?status.?conditions.orValue([]).exists(c, c.?observedGeneration.orValue(0) == object.metadata.generation)"
)

// learnGeneration goes by the schema for the status's own field. The standard type of a condition
// has one whether or not it is used, so that counts only if the operator sets it.
func (d *draft) learnGeneration(p probe) {
	for _, step := range []string{stepBuilt, stepEdited} {
		objects := p.after(step)
		i := slices.IndexFunc(objects, d.isFirst)
		if i < 0 || p.step(step) == nil {
			continue
		}
		inStatus, inConditions := observedGenerations(objects[i].Unstructured)
		observed := inStatus
		if inStatus > 0 || d.Owners[0].Kind.declaresObservedGeneration() {
			d.Generation = statusIsCurrent
		} else if observed = inConditions; observed > 0 {
			d.Generation = conditionIsCurrent
		}
		if generation := objects[i].GetGeneration(); d.Generation != "" && observed != generation {
			seen := map[bool]string{true: "not set", false: fmt.Sprint(observed)}[observed == 0]
			d.leaveOut(fmt.Sprintf("in the calm run, observedGeneration was %s at generation %d.", seen, generation), partGeneration)
		}
	}
}

// observedGenerations returns that of the status, and the highest of the conditions.
func observedGenerations(object *unstructured.Unstructured) (inStatus, inConditions int64) {
	inStatus, _, _ = unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		condition, _ := item.(matrix.Object)
		observed, _ := condition["observedGeneration"].(int64)
		inConditions = max(inConditions, observed)
	}
	return inStatus, inConditions
}

func (k *kind) declaresObservedGeneration() (declared bool) {
	if k.definition != nil && k.definition.Schema != nil && k.definition.Schema.OpenAPIV3Schema != nil {
		_, declared = k.definition.Schema.OpenAPIV3Schema.Properties["status"].Properties["observedGeneration"]
	}
	return declared
}

func (d *draft) learnDeletion(p probe) {
	if p.Error != "" {
		return
	} else if !p.ended(stepEnd) {
		d.Stuck = true
		d.leaveOut("in the calm run, a deletion did not finish: "+p.trouble(), partDelete, partLeftovers, partSuccessor)
		return
	}
	for _, object := range p.after(stepEnd) {
		if k := d.kindOfLive(object); object.author == role {
			k.Left = cmp.Or(k.Left, fmt.Sprintf("in the calm run, %s stayed.", history.Describe(object.Unstructured)))
		}
	}
	if made := d.Made(); len(made) > 0 && !slices.ContainsFunc(made, func(k *kind) bool { return k.Left == "" }) {
		d.leaveOut(made[0].Left, partLeftovers)
	}
}

// Made lists the kinds that the operator creates.
func (d *draft) Made() []*kind {
	return slices.DeleteFunc(slices.Clone(d.Kinds), func(k *kind) bool { return !k.Made })
}

// Has reports whether a part of the templates is in force.
func (d *draft) Has(part string) bool {
	applies := map[string]bool{partGeneration: d.Generation != "", partLeftovers: len(d.Made()) > 0}
	ifAny, conditional := applies[part]
	return d.LeftOut[part] == "" && (ifAny || !conditional)
}
