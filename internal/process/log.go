package process

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// These bound what a program that floods its output can cost.
const (
	logLimit   = 1 << 20
	mostPanics = 1000
	panicWidth = 1000
)

// panicLine matches a Go crash, the line that Kubernetes libraries log on recovering from one,
// and the death of a thread or a task in Python, Java or Rust.
var panicLine = regexp.MustCompile(`(?m)^(panic: |fatal error: |.*Observed a panic|Exception in thread |.*Task exception was never retrieved|thread '.*panicked at ).*$`)

// panicWords are quicker to search for than panicLine.
var panicWords = []string{"panic", "fatal error", "xception "}

// Log keeps the end of a program's output, and the panics wherever they were.
// The zero value is ready, and is safe for concurrent use.
type Log struct {
	mu sync.Mutex
	// text[:scanned] holds whole lines that have been searched for a panic.
	text    []byte
	scanned int
	panics  []string
	dropped int
}

// Write appends to the log.
func (l *Log) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, text...)
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		end := len(l.text) - len(text) + last + 1
		lines := l.text[l.scanned:end]
		if slices.ContainsFunc(panicWords, func(word string) bool { return bytes.Contains(lines, []byte(word)) }) {
			for _, line := range panicLine.FindAll(lines, mostPanics-len(l.panics)) {
				l.panics = append(l.panics, string(line[:min(len(line), panicWidth)]))
			}
		}
		l.scanned = end
	}
	if excess := len(l.text) - logLimit; excess > logLimit {
		// Cutting inside a line could leave the end of a secret, which scrubbing would not know.
		if end := bytes.IndexByte(l.text[excess:], '\n'); end >= 0 {
			excess += end + 1
		} else {
			excess = len(l.text)
		}
		l.text = bytes.Clone(l.text[excess:])
		l.scanned, l.dropped = max(l.scanned-excess, 0), l.dropped+excess
	}
	return len(text), nil
}

// Reset forgets what has been written, except a line that is not finished.
func (l *Log) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text, l.scanned, l.panics, l.dropped = bytes.Clone(l.text[l.scanned:]), 0, nil, 0
}

// Cut reports whether the log has lost its beginning.
func (l *Log) Cut() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped > 0
}

// Panics returns the lines that announced a panic.
func (l *Log) Panics() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.panics)
}

// String returns what the log holds.
func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped > 0 {
		return fmt.Sprintf("(the first %d bytes are dropped)\n%s", l.dropped, l.text)
	}
	return string(l.text)
}

// Tail returns the last lines, indented and cut short, to follow an error message.
func (l *Log) Tail() string {
	const maxLines, maxWidth = 15, 400
	text := strings.TrimSpace(l.String())
	if text == "" {
		return "  (it printed nothing)"
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(len(lines)-maxLines, 0):]
	for i, line := range lines {
		lines[i] = "  " + strings.ToValidUTF8(line[:min(len(line), maxWidth)], "")
	}
	return strings.Join(lines, "\n")
}
