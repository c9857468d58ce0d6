package plan

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/reports"
)

// Timing is what a run has learned of how slow the subject is. The zero value is ready, and is safe for concurrent use.
type Timing struct {
	mu sync.Mutex
	// silences holds the longest after which each role was seen to act, and neverSilent the roles whose requests never stop.
	silences    map[contractRole]time.Duration
	neverSilent map[contractRole]bool
}

type contractRole struct{ contract, role string }

func rolesOf(c *Case) (roles []contractRole) {
	for _, process := range c.Processes {
		for _, role := range process.Roles {
			roles = append(roles, contractRole{c.Contract.Name, role})
		}
	}
	return roles
}

// Learn takes in a result, and returns the roles that it shows to be slower than was known.
func (t *Timing) Learn(result reports.Result) (slower []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.silences == nil {
		t.silences = map[contractRole]time.Duration{}
	}
	for _, role := range slices.Sorted(maps.Keys(result.Silences)) {
		key, silence := contractRole{result.Contract, role}, time.Duration(result.Silences[role]*float64(time.Second))
		if silence > t.silences[key] {
			t.silences[key], slower = silence, append(slower, role)
		}
	}
	return slower
}

// Silence returns the longest after which any process of a case has been seen to act.
func (t *Timing) Silence(c *Case) (longest time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, role := range rolesOf(c) {
		longest = max(longest, t.silences[role])
	}
	return longest
}

// WindowFor returns how long to wait for a subject that has acted after a silence. The next one may be somewhat longer.
func WindowFor(silence time.Duration) time.Duration { return silence + silence/2 }

// TooShort reports whether a result rests on a shorter silence than the subject has since been seen to act after.
// A failure stands however slow the subject is.
func (t *Timing) TooShort(c *Case, result reports.Result) bool {
	judged := result.Outcome == reports.Passed || result.Outcome == reports.KnownGap || result.Outcome == reports.GapClosed
	return judged && result.WatchedSeconds > 0 && result.WatchedSeconds < t.Silence(c).Round(time.Millisecond).Seconds()
}

// NeverSilent reports whether the requests of a case's processes are known to go on while nothing changes.
func (t *Timing) NeverSilent(c *Case) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	roles := rolesOf(c)
	return len(roles) > 0 && !slices.ContainsFunc(roles, func(role contractRole) bool { return !t.neverSilent[role] })
}

// NoteNeverSilent records that they do.
func (t *Timing) NoteNeverSilent(c *Case) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.neverSilent == nil {
		t.neverSilent = map[contractRole]bool{}
	}
	for _, role := range rolesOf(c) {
		t.neverSilent[role] = true
	}
}
