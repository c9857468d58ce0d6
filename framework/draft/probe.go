package draft

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

// role is the operator's, and the name of its process.
const role = "operator"

// The steps of the probe life.
const (
	stepBuilt   = "built"
	stepEdit    = "edit"
	stepEdited  = "edited"
	stepRestart = "restart"
	stepDelete  = "delete"
	stepEnd     = "end"
)

// probe is one run in which the draft only watches.
type probe struct {
	*record.Cell
	result reports.Result
}

func (p probe) hub() record.Cluster { return p.Clusters[0] }

// step returns the first of a name, or nil if none began.
func (p probe) step(name string) *record.Step {
	if i := slices.IndexFunc(p.Steps, func(step record.Step) bool { return step.Name == name }); i >= 0 {
		return &p.Steps[i]
	}
	return nil
}

func (p probe) ended(name string) bool { return p.step(name) != nil && p.step(name).Ended != nil }

// until returns the versions up to the end of a step, or all if it did not end.
func (p probe) until(name string) []history.Version {
	return slices.DeleteFunc(slices.Clone(p.hub().Versions), func(version history.Version) bool {
		return p.ended(name) && version.Revision > p.step(name).Ended.Revisions[0]
	})
}

// live is an object that exists, and who created it.
type live struct {
	*unstructured.Unstructured
	author string
}

// after returns the objects at the end of a step, in order of name.
func (p probe) after(name string) []live {
	objects := map[types.UID]live{}
	for _, version := range p.until(name) {
		uid := version.Object.GetUID()
		switch version.Change {
		case history.Created:
			objects[uid] = live{version.Object, version.Author}
		case history.Updated:
			objects[uid] = live{version.Object, objects[uid].author}
		case history.Removed:
			delete(objects, uid)
		}
	}
	return slices.SortedFunc(maps.Values(objects), func(a, b live) int {
		return strings.Compare(history.Describe(a.Unstructured), history.Describe(b.Unstructured))
	})
}

// refusal returns an error if the API server turned down a sample, or an object that the operator made of one. A draft would then test little.
func (p probe) refusal() error {
	for _, step := range p.Steps {
		if step.Answer != nil && step.Ended == nil && step.Name != stepDelete {
			return errors.New("the API server did not take a sample: " + strings.TrimPrefix(p.result.Message, fmt.Sprintf("%s (%s): ", step.Name, step.Position)))
		}
	}
	for _, request := range p.hub().Requests {
		made := func(other record.Request) bool {
			return other.Applied() && other.Resource == request.Resource && other.Name == request.Name
		}
		if request.Actor == role && request.Status == http.StatusUnprocessableEntity && !request.DryRun && !slices.ContainsFunc(p.hub().Requests, made) {
			return fmt.Errorf("the API server finds what the operator makes of the sample invalid: %s. No webhook runs here, so the sample has to give any default that one would set",
				cmp.Or(request.Refusal, request.Resource.Resource+" "+request.Name))
		}
	}
	return nil
}

func (p probe) isRestless() bool { return p.Error != "" && !p.SubjectEnded }

func (p probe) trouble() string { return troubleIn(p.result) }

func (p probe) wasFaked() bool {
	return slices.ContainsFunc(p.hub().Versions, func(version history.Version) bool { return strings.HasPrefix(version.Author, history.FakeName("")) })
}

// failedDial matches how Go, Python, Node.js and Java say that they could not reach a host.
var failedDial = regexp.MustCompile(`dial tcp|Name or service not known|name resolution|ENOTFOUND|EAI_AGAIN|UnknownHostException`)

// talks says how the operator tried to reach a workload, if it did before the samples were deleted.
func (p probe) talks() string {
	for _, request := range p.hub().Requests {
		deleting := p.step(stepDelete) != nil && request.Started.After(p.step(stepDelete).Began.At)
		if !deleting && slices.Contains([]string{"exec", "attach", "portforward", "proxy"}, request.Subresource) {
			return fmt.Sprintf("it asked for %s/%s of %s", request.Resource.Resource, request.Subresource, request.Name)
		}
	}
	if words := failedDial.FindString(p.Logs["process-"+role+".log"]); words != "" {
		return fmt.Sprintf("its log says %q", words)
	}
	return ""
}

// longestPause returns the longest that the operator took to write after the last change. A restart is no reaction.
func (p probe) longestPause(heartbeats func(history.Version) bool) (longest time.Duration) {
	var last time.Time
	for _, version := range p.hub().Versions {
		restarting := p.step(stepRestart) != nil && version.At.After(p.step(stepRestart).Began.At) &&
			(p.step(stepDelete) == nil || version.At.Before(p.step(stepDelete).Began.At))
		if heartbeats(version) {
			continue
		}
		if version.Author == role && !last.IsZero() && !restarting {
			longest = max(longest, version.Sent.Sub(last))
		}
		last = version.At
	}
	return longest
}

// stamps returns the fields that a write changed, if they are all times in the status.
func stamps(version history.Version) (fields []string) {
	if version.Author != role || version.Change != history.Updated {
		return nil
	}
	for _, edit := range version.Edits() {
		if edit.Path[0] != "status" || !isTime(edit.Before) || !isTime(edit.After) {
			return nil
		}
		fields = append(fields, edit.Path[len(edit.Path)-1])
	}
	return fields
}

func isTime(value any) bool {
	text, _ := value.(string)
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}

// heartbeats returns, by kind, the times that the operator writes with no other change. It returns
// none if they come so fast that each must be the cause of the next, which is a loop.
func (p probe) heartbeats() map[schema.GroupKind][]string {
	const perSecond, spare = 4, 10
	fields, writes := map[schema.GroupKind][]string{}, map[types.UID]float64{}
	for _, version := range p.hub().Versions {
		if stamped, name := stamps(version), version.Object.GroupVersionKind().GroupKind(); len(stamped) > 0 {
			fields[name] = append(fields[name], stamped...)
			if writes[version.Object.GetUID()]++; writes[version.Object.GetUID()] > spare+perSecond*p.Taken.Sub(p.Began).Seconds() {
				return nil
			}
		}
	}
	return fields
}
