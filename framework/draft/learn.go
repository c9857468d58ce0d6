package draft

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// madeAtStart returns the kinds of which the operator makes an object for itself. Teardown would take that away if the contract listed them.
func (d *draft) madeAtStart(idle probe) (resources []schema.GroupResource) {
	for _, request := range idle.hub().Requests {
		if resource := request.Resource.GroupResource(); request.Actor == role && request.Unlisted() != "" && request.UID != "" && !slices.Contains(resources, resource) {
			resources = append(resources, resource)
			d.remarks = append(d.remarks, fmt.Sprintf("Left out: all %s, because it makes one for itself as it starts.", resource))
		}
	}
	return resources
}

// adapt takes in what a probe shows about how to watch the operator, and reports whether that calls for another.
func (d *draft) adapt(p probe, unlistable []schema.GroupResource) (changed bool) {
	for _, request := range p.hub().Requests {
		if request.Actor != role || request.Unlisted() == "" || slices.Contains(unlistable, request.Resource.GroupResource()) || request.Started.Before(p.Steps[0].Began.At) {
			continue
		}
		if k := d.kindAt(request.Resource); k != nil && d.list(k) == k {
			changed = true
		}
	}
	for name, fields := range p.heartbeats() {
		k := d.listed(name)
		known := len(k.Heartbeats)
		k.Heartbeats = union(k.Heartbeats, fields...)
		changed = changed || len(k.Heartbeats) > known
	}
	if pause := d.longestPause(p); pause > d.ReactsWithin && !p.isRestless() {
		d.ReactsWithin, changed = allowing(pause), true
	}
	return changed
}

func (d *draft) longestPause(p probe) time.Duration {
	return p.longestPause(func(version history.Version) bool { return version.Heartbeat || len(stamps(version)) > 0 })
}

// allowing returns a round reactsWithin with room for a longer pause than the one that was seen.
func allowing(pause time.Duration) time.Duration {
	const step = 100 * time.Millisecond
	return (pause + pause/2).Truncate(step) + step
}

func union(list []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(list, more))))
}

func (d *draft) kindOfLive(object live) *kind { return d.listed(object.GroupVersionKind().GroupKind()) }

// learn fills in the draft from probes that were run alike.
func (d *draft) learn(probes []probe) error {
	var pause time.Duration
	for _, p := range probes {
		d.learnWrites(p)
		pause = max(pause, d.longestPause(p))
	}
	last := probes[len(probes)-1]
	d.ReactsWithin, d.Built, d.Edited = allowing(pause), d.counts(probes, stepBuilt), d.counts(probes, stepEdited)
	d.HasStatus = slices.ContainsFunc(last.until(stepBuilt), func(version history.Version) bool {
		return version.Author == role && d.isFirst(live{Unstructured: version.Object}) && version.Object.Object["status"] != nil
	})
	if len(d.Built) == 0 && !d.HasStatus {
		return d.nothingSeen(last)
	}
	d.learnChildren(probes)
	for _, k := range d.Kinds {
		waits := d.isOwner(k) && slices.Contains(k.Writes, "metadata.finalizers")
		if (k.Made || k == d.Owners[0].Kind) && !waits && slices.Contains(last.hub().Watched[role], d.Ref(k)) {
			d.Lags = append(d.Lags, &lag{Kind: k})
		}
	}
	d.Kinds = slices.DeleteFunc(d.Kinds, func(k *kind) bool {
		return len(k.Writes) == 0 && !slices.ContainsFunc(d.Samples(), func(s *sample) bool { return s.Kind == k })
	})
	d.learnTrouble(last)
	for _, p := range probes {
		d.learnGeneration(p)
		d.learnDeletion(p)
	}
	return nil
}

func (d *draft) nothingSeen(p probe) error {
	if p.Error != "" {
		return errors.New("the operator got nowhere with the samples: " + p.trouble())
	}
	lines := strings.Split(strings.TrimSpace(p.Logs["process-"+role+".log"]), "\n")
	return fmt.Errorf("within %s the operator made no object for %s %s and gave it no status, so there is nothing to draft; if it is slow, raise --watch. Its last output:\n%s",
		d.Watch, d.Owners[0].Kind.Kind, d.Owners[0].Name, strings.Join(lines[max(len(lines)-10, 0):], "\n"))
}

func (d *draft) learnWrites(p probe) {
	for _, version := range p.hub().AllVersions() {
		k, verb := d.kindOfLive(live{Unstructured: version.Object}), record.VerbOf(version)
		if version.Author != role {
			continue
		} else if verb != record.VerbUpdate {
			k.Writes, k.Made = union(k.Writes, verb), k.Made || verb == record.VerbCreate
			k.Deletes = k.Deletes || (verb == record.VerbDelete && (!p.ended(stepBuilt) || version.At.Before(p.step(stepBuilt).Ended.At)))
			continue
		}
		for _, edit := range version.Edits() {
			depth := map[bool]int{true: 2, false: 1}[edit.Path[0] == "metadata"]
			k.Writes = union(k.Writes, strings.Join(edit.Path[:depth], "."))
		}
	}
}

func (d *draft) isFirst(object live) bool {
	return d.Owners[0].target == target{d.kindOfLive(object), object.GetNamespace(), object.GetName()}
}

// isOwn reports whether an object belongs to the first owner, by its owner or else by its name.
func (d *draft) isOwn(object live) bool {
	first, owners := d.Owners[0], object.GetOwnerReferences()
	return (len(owners) == 0 && strings.Contains(object.GetName(), first.Name)) || slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Kind == first.Kind.Kind && owner.Name == first.Name
	})
}

// counts returns, for each kind that the operator has made, the fewest objects that any probe had after a step.
func (d *draft) counts(probes []probe, step string) (counts []count) {
	for _, k := range d.Kinds {
		var each []count
		for _, p := range probes {
			c, made := count{Kind: k}, false
			for _, object := range slices.DeleteFunc(p.after(step), func(object live) bool { return d.kindOfLive(object) != k }) {
				if c.Count, made = c.Count+1, made || object.author == role; object.author == role && d.isOwn(object) {
					c.Own++
				}
			}
			if made {
				each = append(each, c)
			}
		}
		if len(each) == len(probes) {
			counts = append(counts, slices.MinFunc(each, func(a, b count) int { return a.Count - b.Count }))
		}
	}
	return counts
}

var notInKey = regexp.MustCompile(`[^\w.-]+`)

// learnChildren finds the objects that a scenario can name.
func (d *draft) learnChildren(probes []probe) {
	for _, object := range probes[0].after(stepBuilt) {
		c := &child{target: target{d.kindOfLive(object), object.GetNamespace(), object.GetName()}, Own: d.isOwn(object)}
		generated := object.GetGenerateName() != "" || slices.ContainsFunc(probes, func(p probe) bool {
			return !slices.ContainsFunc(p.after(stepBuilt), func(other live) bool {
				return history.Describe(other.Unstructured) == history.Describe(object.Unstructured)
			})
		})
		if generated {
			c.Namespace, c.Name = "", ""
		}
		alone := !slices.ContainsFunc(probes, func(p probe) bool {
			return len(slices.DeleteFunc(p.after(stepBuilt), func(other live) bool { return d.kindOfLive(other) != c.Kind })) != 1
		})
		// Deleting a namespace takes the namespace controller many seconds.
		if object.author != role || (generated && !alone) || c.Kind.GroupKind().String() == "Namespace" {
			continue
		}
		c.Key = strings.TrimSuffix(c.Kind.Kind+"."+notInKey.ReplaceAllString(c.Name, "-"), ".")
		if slices.ContainsFunc(d.Children, func(other *child) bool { return other.Key == c.Key }) {
			c.Key += fmt.Sprint(".", len(d.Children))
		}
		c.Follows = editedPart(probes, object)
		d.Children = append(d.Children, c)
	}
}

// editedPart returns the part of a child that the edits changed in every probe, or "".
func editedPart(probes []probe, child live) string {
	for _, part := range []string{"spec", "data"} {
		after := func(p probe, step string) any {
			for _, object := range p.after(step) {
				if history.Describe(object.Unstructured) == history.Describe(child.Unstructured) {
					return object.Object[part]
				}
			}
			return nil
		}
		if !slices.ContainsFunc(probes, func(p probe) bool {
			before, edited := after(p, stepBuilt), after(p, stepEdited)
			return !p.ended(stepEdited) || before == nil || edited == nil || reflect.DeepEqual(before, edited)
		}) {
			return part
		}
	}
	return ""
}
