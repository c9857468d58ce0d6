package actor

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/internal/process"
)

func TestOnlyAProgramsLastWordsBlameTheMachine(t *testing.T) {
	const taken = "listen: address already in use\n"
	trace := strings.Repeat("main.go:1\n", 100)
	for output, want := range map[string]string{
		trace + taken:                      "address already in use",
		"panic: " + taken + trace:          "address already in use",
		"write: No space left on device":   "No space left on device",
		taken + trace:                      "",
		taken + "panic: nil dereference\n": "",
	} {
		log := &process.Log{}
		_, _ = log.Write([]byte(output))
		NewWithT(t).Expect(machineFault(log)).To(Equal(want), output)
	}
}
