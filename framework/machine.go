package framework

import (
	"fmt"
	"regexp"

	"github.com/fleetproof/fleetproof/internal/process"
)

var portOrDisk = regexp.MustCompile(`(?i)address already in use|no space left on device`)

// machineFault returns the words in which a program that has ended blames a taken port or a full disk. Only its
// panic counts, or else its last lines: it may have complained of either long before it died of something else.
func machineFault(log *process.Log) string {
	if panics := log.Panics(); len(panics) > 0 {
		return portOrDisk.FindString(panics[0])
	}
	return portOrDisk.FindString(log.Tail())
}

// outage returns an error if a cluster has itself failed a request during the stage.
func (s *stage) outage() error {
	for _, site := range s.fixedSites() {
		if cause := site.tap.Outage(); cause != "" {
			return fmt.Errorf("cluster %s failed, not the subject: %s", site.Name, cause)
		}
	}
	return nil
}
