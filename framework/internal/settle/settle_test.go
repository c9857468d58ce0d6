package settle

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

const ms = time.Millisecond

// source is one process on one cluster. Its behaviour is a function of the time since the test began.
type source struct {
	began     time.Time
	behaviour func(elapsed time.Duration, s *source)

	actor    Actor
	activity tap.Activity
	progress recorder.Progress
	fault    bool
	busy     string
	cpu      time.Duration
	err      error
}

// until returns the last moment, up to a limit, at which something that goes on until that limit has happened.
func (s *source) until(limit time.Duration) time.Time {
	return s.began.Add(min(time.Since(s.began), limit))
}

// every returns the last time at which something that repeats has happened.
func (s *source) every(period time.Duration) time.Time {
	return s.began.Add(time.Since(s.began).Truncate(period))
}

func (s *source) RestartCrashed(context.Context) (bool, error) { return false, s.err }
func (s *source) Drain(context.Context) error                  { return nil }
func (s *source) Busy(context.Context) string                  { return s.busy }

func (s *source) CPU() map[string]time.Duration { return map[string]time.Duration{"keeper": s.cpu} }

func (s *source) Snapshot() Snapshot {
	s.actor.Links = map[string]tap.Activity{}
	if s.behaviour(time.Since(s.began), s); s.actor.Links != nil {
		s.actor.Links["hub"] = s.activity
	}
	return Snapshot{Progress: map[string]map[string]recorder.Progress{"hub": {"Thing": s.progress}}, Actors: []Actor{s.actor}, FaultActive: s.fault}
}

type behaviour = func(elapsed time.Duration, s *source)

func start(b behaviour, reactsWithin time.Duration) (*Detector, *source) {
	s := &source{began: time.Now(), behaviour: b, actor: Actor{Name: "keeper"}}
	d := New(s, Options{Budget: 30 * time.Second, Patience: 5 * time.Second, ReactsWithin: reactsWithin, Cells: 1})
	d.Restart()
	return d, s
}

func idle(time.Duration, *source) {}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func TestWhenAWaitEnds(t *testing.T) {
	for name, test := range map[string]struct {
		behaviour          behaviour
		reactsWithin, hold time.Duration
		want               time.Duration
	}{
		"without metrics":       {behaviour: idle, want: 250 * ms},
		"with metrics":          {behaviour: func(_ time.Duration, s *source) { s.actor.HasMetrics = true }, want: 100 * ms},
		"a fake":                {behaviour: func(_ time.Duration, s *source) { s.actor.Fake = true }, reactsWithin: time.Minute, want: 100 * ms},
		"bypassing the tap":     {behaviour: func(_ time.Duration, s *source) { s.actor.Links = nil }, want: 1050 * ms},
		"with a hold":           {behaviour: idle, hold: 2 * time.Second, want: 2000 * ms},
		"with reactsWithin":     {behaviour: idle, reactsWithin: 3 * time.Second, want: 3050 * ms},
		"while objects change":  {behaviour: func(_ time.Duration, s *source) { s.progress.At = s.until(time.Second) }, want: 1250 * ms},
		"while it reads":        {behaviour: func(_ time.Duration, s *source) { s.activity.LastRead = s.until(time.Second) }, want: 1250 * ms},
		"writes to other kinds": {behaviour: func(_ time.Duration, s *source) { s.activity.LastUnrecorded = s.until(time.Second) }, want: 1250 * ms},
		"a full queue":          {behaviour: func(e time.Duration, s *source) { s.busy = when(e < time.Second, "queued") }, want: 1050 * ms},
		"a write in flight":     {behaviour: func(e time.Duration, s *source) { s.activity.Writing = len(when(e < time.Second, "x")) }, want: 1050 * ms},
		"an event not delivered": {behaviour: func(e time.Duration, s *source) {
			s.progress.Significant, s.activity.Watches = 1, []tap.Watch{{Kind: "Thing", Delivered: uint64(e / time.Second)}} //nolint:gosec // It is small.
		}, want: 1245 * ms},
		"a watch not resumed": {behaviour: func(e time.Duration, s *source) { s.activity.Owed = strings.Fields(when(e < time.Second, "Thing")) }, want: 1245 * ms},
		"backing off":         {behaviour: func(_ time.Duration, s *source) { s.activity.Failures, s.activity.LastFailure = 8, s.began }, want: 1330 * ms},
		"polling": {behaviour: func(_ time.Duration, s *source) {
			last := s.every(time.Second)
			s.activity.LastRead, s.actor.Unwatched = last, map[string][]time.Time{"Thing": {last.Add(-time.Second - ms), last.Add(-ms)}}
		}, want: 2050 * ms},
		"computing":    {behaviour: func(e time.Duration, s *source) { s.cpu = min(e, time.Second) }, want: 1050 * ms},
		"ticking over": {behaviour: func(e time.Duration, s *source) { s.cpu = e / 10 }, want: 250 * ms},
		"refused":      {behaviour: func(_ time.Duration, s *source) { s.activity.LastRefusal = s.began }, want: 5050 * ms},
		"refused, and tried again": {behaviour: func(e time.Duration, s *source) {
			if s.activity.LastRefusal = s.began; e >= time.Second {
				s.activity.LastRefusal, s.activity.LastOther = time.Time{}, s.until(time.Second)
			}
		}, want: 1250 * ms},
		"reading on a timer": {behaviour: func(_ time.Duration, s *source) { s.activity.LastRead = s.every(time.Second) }, reactsWithin: 3 * time.Second, want: 3250 * ms},
		"never silent":       {behaviour: func(_ time.Duration, s *source) { s.activity.LastRead = time.Now() }, reactsWithin: time.Second, want: 32255 * ms},
		"stalled by a fault": {behaviour: func(_ time.Duration, s *source) { s.activity.Stalled, s.activity.Writing = true, 1 }, want: 250 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d, s := start(test.behaviour, test.reactsWithin)
				NewWithT(t).Expect(d.Wait(t.Context(), test.hold)).NotTo(BeZero())
				NewWithT(t).Expect(time.Since(s.began)).To(Equal(test.want))
			})
		})
	}
}

func TestWhyAWaitFails(t *testing.T) {
	for want, b := range map[string]behaviour{
		"a Thing keeps changing":                                  func(_ time.Duration, s *source) { s.progress.At = s.every(100 * ms) },
		"keeper keeps reading; if it polls, declare reactsWithin": func(_ time.Duration, s *source) { s.activity.LastRead = s.every(100 * ms) },
		"keeper keeps retrying a request that fails": func(_ time.Duration, s *source) {
			s.activity.Failures, s.activity.LastFailure, s.activity.LastOther = 5, s.every(100*ms), s.every(100*ms)
		},
		"keeper neither watches nor polls Thing": func(_ time.Duration, s *source) { s.actor.Unwatched = map[string][]time.Time{"Thing": nil} },
		"keeper has a request in flight":         func(_ time.Duration, s *source) { s.activity.Reading = 1 },
		"keeper is using the CPU":                func(e time.Duration, s *source) { s.cpu = e },
		"it died":                                func(_ time.Duration, s *source) { s.err = errors.New("it died") },
	} {
		synctest.Test(t, func(t *testing.T) {
			d, _ := start(b, 0)
			_, err := d.Wait(t.Context(), 0)
			NewWithT(t).Expect(err).To(MatchError(HaveSuffix(want)))
		})
	}
}

func TestUnderAFaultAWaitEndsWithoutRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, s := start(func(_ time.Duration, s *source) { s.fault, s.activity.LastOther = true, time.Now() }, 0)
		NewWithT(t).Expect(d.Wait(t.Context(), 0)).To(BeZero())
		NewWithT(t).Expect(time.Since(s.began)).To(Equal(d.Patience + Tick))
	})
}

func TestProgressStartsTheBudgetAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, s := start(func(_ time.Duration, s *source) { s.progress.At = time.Now() }, 0)
		NewWithT(t).Expect(d.Until(t.Context(), nil, 0, func(Status) (bool, error) {
			if time.Since(s.began) == 20*time.Second {
				d.Progressed()
			}
			return false, nil
		})).To(MatchError(ContainSubstring("did not settle within 30s")))
		NewWithT(t).Expect(time.Since(s.began)).To(Equal(50*time.Second + Tick))
	})
}

func TestEachFurtherCellAddsToTheBudget(t *testing.T) {
	for busyFor, want := range map[time.Duration]OmegaMatcher{
		45 * time.Second: Succeed(),
		time.Minute:      MatchError(ContainSubstring("did not settle within 50s")),
	} {
		synctest.Test(t, func(t *testing.T) {
			_, s := start(func(_ time.Duration, s *source) { s.progress.At = s.until(busyFor) }, 0)
			_, err := New(s, Options{Budget: 30 * time.Second, Cells: 21}).Wait(t.Context(), 0)
			NewWithT(t).Expect(err).To(want)
		})
	}
}

func TestAWaitObeysItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		d, _ := start(idle, time.Hour)
		_, err := d.Wait(ctx, 0)
		NewWithT(t).Expect([]error{err, Pause(ctx, time.Hour)}).To(HaveEach(MatchError(context.DeadlineExceeded)))
	})
}

func TestReactsWithinNeverShortensAWait(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It must be repeatable, not secret.
		reads, computes, queued := time.Duration(random.IntN(2000))*ms, time.Duration(random.IntN(2000))*ms, time.Duration(random.IntN(2000))*ms
		wait := func(reactsWithin time.Duration) (took time.Duration) {
			synctest.Test(t, func(t *testing.T) {
				d, s := start(func(e time.Duration, s *source) {
					s.activity.LastRead, s.cpu, s.busy = s.until(reads), min(e, computes), when(e < queued, "queued")
				}, reactsWithin)
				NewWithT(t).Expect(d.Wait(t.Context(), 0)).NotTo(BeZero())
				took = time.Since(s.began)
			})
			return took
		}
		// The queues and the CPU are sampled once in each ShortSilence, and the two waits may do that at different moments.
		NewWithT(t).Expect(wait(time.Duration(1+random.IntN(1500))*ms)).To(BeNumerically(">", wait(0)-ShortSilence), "seed %d", seed)
	}
}

func TestASilenceThatTheSubjectEndsIsKeptAndAWindowOutlastsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, s := start(func(e time.Duration, s *source) {
			if e >= time.Second {
				s.progress.At = s.until(time.Second)
			}
		}, 0)
		d.Window = 1500 * ms
		g := NewWithT(t)
		g.Expect(d.Wait(t.Context(), 0)).To(Equal(record.Silence{From: s.began.Add(time.Second), Until: s.began.Add(2500 * ms)}))
		g.Expect(d.Silences()).To(Equal([]record.Silence{{From: s.began, Until: s.began.Add(time.Second)}}))
	})
}

func TestASilenceThatAStepEndsSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, s := start(idle, 0)
		g := NewWithT(t)
		rest, err := d.Wait(t.Context(), 0)
		g.Expect(err).NotTo(HaveOccurred())
		d.Restart()
		g.Expect(d.Silences()).To(Equal([]record.Silence{{From: s.began, Until: rest.Until, EndedByStep: true}}))
	})
}

func TestASilenceAfterARefusalSaysSoUnlessItOutlastsThePatience(t *testing.T) {
	for length, want := range map[time.Duration]bool{time.Second: true, 6 * time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			d, s := start(func(e time.Duration, s *source) {
				if s.activity.LastRefusal = s.began; e >= length {
					s.progress.At = s.until(length)
				}
			}, 0)
			g := NewWithT(t)
			g.Expect(d.Wait(t.Context(), length)).NotTo(BeZero())
			g.Expect(d.Silences()).To(Equal([]record.Silence{{From: s.began, Until: s.began.Add(length), AfterRefusal: want}}))
		})
	}
}
