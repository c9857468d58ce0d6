package actor

import (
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
