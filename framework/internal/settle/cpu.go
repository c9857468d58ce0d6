package settle

import "time"

// cpuMeter tells whether a process is computing, which neither its requests nor its metrics may show.
type cpuMeter struct {
	// used is the last sample, taken at sampled.
	used    map[string]time.Duration
	sampled time.Time
	// known is true once two samples have been compared, and user is the process that was busy between the last two.
	known    bool
	user     string
	lastBusy time.Time
}

func (m *cpuMeter) start(source Source, now time.Time) {
	m.used, m.sampled, m.known, m.user = source.CPU(), now, false, ""
}

// busy names a process that was on a core, or waiting for one, for more than half of the last interval. An idle runtime's housekeeping takes far less.
func (m *cpuMeter) busy(source Source, now time.Time) (user string, known bool) {
	if interval := now.Sub(m.sampled); interval >= ShortSilence {
		before := m.used
		m.start(source, now)
		for name, used := range m.used {
			if 2*(used-before[name]) > interval {
				m.user, m.lastBusy = name, now
			}
		}
		m.known = true
	}
	return m.user, m.known
}
