package settle

import (
	"slices"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
)

const (
	// Tick is how often a wait looks at the actors. A new version wakes it sooner.
	Tick = 5 * time.Millisecond
	// ShortSilence goes on each side of a look at the work queues. longSilence is for a process that shows none.
	ShortSilence = 50 * time.Millisecond
	longSilence  = 250 * time.Millisecond
	// BlindSilence is for a process that bypasses the tap, of which only the writes can be seen.
	BlindSilence = time.Second
	// lagFactor turns the delays that the harness itself meets into extra silence, up to maxStretch.
	lagFactor  = 4
	maxStretch = 2 * time.Second
)

// Options are the times of one batch, and what is known of its subject.
type Options struct {
	// Budget is how long the actors may stay busy. New stretches it for the number of cells.
	Budget time.Duration
	// Patience and ReactsWithin are the subject's.
	Patience, ReactsWithin time.Duration
	// Window is the least silence that counts as rest, because the subject has been seen to act after nearly as long.
	Window time.Duration
	// NeverSilent is true for a subject with ReactsWithin whose requests have been seen to go on for a whole budget
	// while nothing changed. Only changes then count as activity.
	NeverSilent bool
	// Cells is how many share the detector.
	Cells int
	// Collected is true if a garbage collector runs, which is worth waiting for even with no actor.
	Collected bool
}

// Detector follows the actors of a batch, and knows when they have come to rest. Cells that run
// at once share it, so none is judged while the subject is busy with another.
//
// The usual rule for rest is a silence, empty work queues, and a short silence more in which no process uses the CPU.
// Window and ReactsWithin only ever add to that.
type Detector struct {
	Options
	source Source

	mu sync.Mutex
	// floor holds the revisions that watches owe even if those were heartbeats, which a step may have sent.
	floor map[string]map[string]recorder.Progress
	// active is the last moment at which anything was going on, and changed the last at which that was more than the subject's requests.
	active, changed time.Time
	// retry is when a failed request may be tried again.
	retry time.Time
	// tearingDown is true once refusals are no longer waited out.
	tearingDown bool
	lag         time.Duration
	// idle is when the work queues were found empty during the present silence, and scraped when they were last read.
	idle, scraped time.Time
	cpu           cpuMeter
	// quiet is true while the usual rule is met. restFrom is when a subject with ReactsWithin came to rest after the last change.
	quiet    bool
	restFrom time.Time
	// backingOff is true if a refusal was still being waited out when the usual rule was last met.
	backingOff bool
	// explained is true if the present silence is a backoff that a fault has caused, which does not make the subject slow.
	explained bool
	silences  []record.Silence
	looked    time.Time
	status    Status
}

// Status is what the detector last found.
type Status struct {
	// Rest is how long the actors have been at rest. It is negative while they are not, and busy says why.
	Rest time.Duration
	busy string
	// silence is the last that was found to be rest, as far as it was seen to last.
	silence record.Silence
	// stretch is what the machine's load adds to each side of a silence.
	stretch time.Duration
	// lastProgress is when a step last acted, a step of one of several cells ended, or a measurement came nearer to its count.
	lastProgress time.Time
	err          error
}

// New returns a detector. Call Restart before the first wait.
func New(source Source, options Options) *Detector {
	options.Budget = ForCells(options.Budget, options.Cells)
	return &Detector{Options: options, source: source}
}

func (d *Detector) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

// Restart begins a new silence, because a step has acted.
func (d *Detector) Restart() {
	d.update(func() {
		snapshot := d.source.Snapshot()
		// Whatever ended the last silence may not have been looked at yet.
		d.observe(snapshot)
		d.status.lastProgress, d.looked, d.floor = time.Now(), time.Time{}, snapshot.Progress
		earlier := len(d.silences)
		if d.sawChange(d.status.lastProgress, "a step has just acted"); len(d.silences) > earlier {
			d.silences[earlier].EndedByStep = true
		}
	})
}

// Progressed starts the budget again without breaking the silence.
func (d *Detector) Progressed() { d.update(func() { d.status.lastProgress = time.Now() }) }

// BeginTeardown stops waiting for the retry of a refused request, as teardown causes many and checks no absence.
func (d *Detector) BeginTeardown() { d.update(func() { d.tearingDown = true }) }

// Silences returns each that met the usual rule and has since been ended.
func (d *Detector) Silences() (silences []record.Silence) {
	d.update(func() {
		d.observe(d.source.Snapshot())
		silences = slices.Clone(d.silences)
	})
	return silences
}

// saw notes something that the subject did, which a subject on a timer may repeat for ever.
func (d *Detector) saw(at time.Time, what string) {
	if !at.After(d.active) {
		return
	}
	if d.ReactsWithin == 0 {
		d.endSilence(at)
	}
	d.active, d.status.busy, d.idle, d.lag = at, what, time.Time{}, d.lag/2
}

func (d *Detector) sawChange(at time.Time, what string) {
	if d.saw(at, what); at.After(d.changed) {
		d.endSilence(at)
		d.changed, d.restFrom, d.status.busy = at, time.Time{}, what
	}
}

func (d *Detector) endSilence(at time.Time) {
	if d.quiet {
		d.keepSilence(d.silentFrom(), at)
	}
}

func (d *Detector) keepSilence(from, until time.Time) {
	if !d.explained {
		d.silences = append(d.silences, record.Silence{From: from, Until: until, AfterRefusal: d.backingOff})
	}
	d.quiet, d.explained = false, false
}

func (d *Detector) silentFrom() time.Time {
	if d.ReactsWithin > 0 {
		return d.changed
	}
	return latest(d.active, d.cpu.lastBusy)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
