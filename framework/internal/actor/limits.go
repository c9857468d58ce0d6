package actor

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
)

// Each cell allows a process this many objects made, writes and requests, and stepAllowance more of each for every step.
const (
	maxObjects    = 1_000
	maxWrites     = 5_000
	maxRequests   = 100_000
	stepAllowance = 20
	// writesPerCreation is on top of that. A rollout may update its record of every cluster in each of its rounds.
	writesPerCreation = 200
	// maxNewClusters bounds those that fakes bring up in one cell.
	maxNewClusters = 10
)

// limits stops a subject that runs away, or that builds more clusters than it may.
type limits struct {
	first *plan.Case
	bed   *testbed.Bed
	// cells and steps are those of the whole batch, and creations counts the steps that create an object.
	cells, steps, creations int

	mu                        sync.Mutex
	objects, writes, requests map[string]int
	// clusters holds the names of those that the subject has tried to register, and allowed how many it may.
	clusters    map[string]bool
	allowed     int
	newClusters int
	// exceeded says which limit was passed. In teardown the subject may then do anything but create.
	exceeded    error
	tearingDown bool
}

func newLimits(bed *testbed.Bed, cases []*plan.Case) *limits {
	l := &limits{
		first: cases[0], bed: bed, cells: len(cases), allowed: plan.Builds(cases),
		objects: map[string]int{}, writes: map[string]int{}, requests: map[string]int{}, clusters: map[string]bool{},
	}
	for _, c := range cases {
		for _, step := range c.Script.Steps {
			if l.steps++; step.Create != nil {
				l.creations++
			}
		}
	}
	return l
}

// admit returns why a process's request is refused, or "".
func (l *limits) admit(request record.Request) string {
	builds := l.builds(request)
	l.mu.Lock()
	defer l.mu.Unlock()
	creates := request.Verb == record.VerbCreate && request.Subresource == ""
	if l.count(l.requests, request.Actor, l.limit(maxRequests), "requests"); request.Writes() {
		l.count(l.writes, request.Actor, l.limit(maxWrites)+writesPerCreation*l.creations, "writes")
	}
	if name := cmp.Or(request.Name, strconv.Itoa(len(l.clusters))); builds && !l.clusters[name] && l.exceeded == nil {
		if len(l.clusters) < l.allowed || l.takeCluster() {
			l.clusters[name] = true
		} else {
			l.exceeded = fmt.Errorf("%w: %s tried to create %s %s, and was stopped; what it built for that may still exist", plan.ErrClusterLimit, request.Actor, request.Kind, request.Name)
		}
	}
	if l.exceeded == nil || (l.tearingDown && !creates && !builds) {
		return ""
	}
	return "fleetproof has stopped this process: " + l.exceeded.Error()
}

// wrote counts an object only once it has been made, as many controllers try to create theirs on every pass.
func (l *limits) wrote(request record.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if request.Status == http.StatusCreated && !request.DryRun && (request.Kind != "" || request.Unlisted() != "") {
		l.count(l.objects, request.Actor, l.limit(maxObjects), "new objects")
	}
}

func (l *limits) limit(perCell int) int { return perCell*l.cells + stepAllowance*l.steps }

func (l *limits) count(counts map[string]int, actor string, limit int, what string) {
	if counts[actor]++; counts[actor] > limit && l.exceeded == nil {
		l.exceeded = fmt.Errorf("%s ran away: it passed the limit of %d %s, and was stopped", actor, limit, what)
	}
}

func (l *limits) takeCluster() bool {
	taken := l.first.Plan.Quota.Take()
	if taken {
		l.allowed++
	}
	return taken
}

// builds reports whether a request would register a real cluster.
func (l *limits) builds(request record.Request) bool {
	if request.DryRun || request.Subresource != "" || (request.Verb != record.VerbCreate && !request.ServerSide) || !l.first.BuildsWith(request.Actor, request.Kind) {
		return false
	}
	return !slices.ContainsFunc(l.bed.Live(), func(object *unstructured.Unstructured) bool {
		return l.first.Contract.KindOf(object.Object).Kind == request.Kind && object.GetName() == request.Name
	})
}

func (l *limits) addNewCluster() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.newClusters++; l.newClusters > maxNewClusters {
		return fmt.Errorf("the cell has brought up %d clusters, which is the limit", maxNewClusters)
	}
	return nil
}

// Exceeded says which limit the subject has passed, if any. In teardown it is nil.
func (s *Set) Exceeded() error {
	l := s.limits.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tearingDown {
		return nil
	}
	return l.exceeded
}

// ClustersTaken is how many of the plan's quota the batch holds.
func (s *Set) ClustersTaken() int {
	l := s.limits.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.allowed
}

// BeginTeardown lets a subject that was stopped, or that had a mutant, start again, to release its finalizers.
func (s *Set) BeginTeardown() {
	l := s.limits.Load()
	l.mu.Lock()
	l.tearingDown = true
	l.mu.Unlock()
	// A process under a mutant has a false picture of the cluster. Its successor gets none, and can clean up.
	for _, p := range s.running() {
		if s.current.MutantOf(p.spec) != nil && p.exit() == "" {
			p.crash()
		}
	}
}

func (s *Set) tearingDown() bool {
	l := s.limits.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tearingDown
}
