package settle

import "time"

// backoff is how long a retry may take after some failures.
func backoff(failures int, limit time.Duration) time.Duration {
	return min(firstRetry<<min(failures, 20), limit)
}

// BackoffWait returns a function for a check that is about to fail after a lasting fault. Such a fault can make
// one request fail many times, and each failure doubles the backoff. The function reports whether the check has
// to wait on for the retry. Its first call fixes the end of that wait, so later refusals cannot prolong it.
func (d *Detector) BackoffWait() func() bool {
	var end time.Time
	var fixed bool
	return func() (waits bool) {
		d.update(func() {
			if !fixed {
				end, fixed = d.lastRetryDue().Add(d.Patience), true
			}
			now := time.Now()
			if waits = now.Before(end); waits {
				d.status.lastProgress, d.explained = now, true
			}
		})
		return waits
	}
}

// lastRetryDue is when every process will have retried its refused requests, if no backoff exceeds the budget.
// It allows one doubling more than the streak explains, since a request about another object may have failed in the same pass.
func (d *Detector) lastRetryDue() (due time.Time) {
	for _, actor := range d.source.Snapshot().Actors {
		for _, link := range actor.Links {
			for _, streak := range link.Streaks {
				if !actor.Fake {
					due = latest(due, streak.Last.Add(backoff(streak.Length, d.Budget)))
				}
			}
		}
	}
	return due
}
