package settle

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

func refusedAtFirst(times int) behaviour {
	return func(_ time.Duration, s *source) { s.activity.Streaks = []tap.Streak{{Length: times, Last: s.began}} }
}

func TestHowLongAFailingCheckWaitsForARetry(t *testing.T) {
	for name, test := range map[string]struct {
		behaviour behaviour
		want      time.Duration
	}{
		"no refusal":          {idle, 5250 * ms},
		"one refusal":         {refusedAtFirst(1), 5250 * ms},
		"twelve in a row":     {refusedAtFirst(12), 25480 * ms},
		"more than the limit": {refusedAtFirst(100), 35000 * ms},
		"a fake's": {func(e time.Duration, s *source) {
			s.actor.Fake = true
			refusedAtFirst(13)(e, s)
		}, 5100 * ms},
		"refused for ever": {func(_ time.Duration, s *source) {
			s.activity.Streaks = []tap.Streak{{Length: 20, Last: s.every(10 * time.Second)}}
		}, 35000 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d, s := start(test.behaviour, 0)
				g, waits := NewWithT(t), d.BackoffWait()
				g.Expect(d.Until(t.Context(), nil, 0, func(status Status) (bool, error) { return status.Rest >= d.Patience && !waits(), nil })).To(Succeed())
				g.Expect(time.Since(s.began)).To(Equal(test.want))
			})
		})
	}
}

func TestALongBackoffIsNeitherSlownessNorAFailureToSettle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const retried, finished, wroteAgain = 30 * time.Second, 32 * time.Second, 33 * time.Second
		d, s := start(func(e time.Duration, s *source) {
			switch {
			case e < retried:
				refusedAtFirst(17)(e, s)
			case e < wroteAgain:
				s.activity.Streaks, s.progress.At = nil, s.until(finished)
			default:
				s.progress.At = s.until(wroteAgain)
			}
		}, 0)
		g, waits := NewWithT(t), d.BackoffWait()
		g.Expect(d.Until(t.Context(), nil, 0, func(status Status) (bool, error) {
			return time.Since(s.began) >= wroteAgain || (status.Rest >= d.Patience && !waits()), nil
		})).To(Succeed())
		g.Expect(d.Silences()).To(ConsistOf(HaveField("From", s.began.Add(finished))))
	})
}
