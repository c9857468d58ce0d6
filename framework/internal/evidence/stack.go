package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

var (
	// These match a field of a structured log, as zap, klog and slog write it.
	panicField = regexp.MustCompile(`\bpanic"?[:=] ?("(?:[^"\\]|\\.)*")`)
	stackField = regexp.MustCompile(`\bstack(?:trace)?"?[:=] ?("(?:[^"\\]|\\.)*")`)
	// frame matches a call in a Go stack, and the line under it that says where.
	frame = regexp.MustCompile(`(?m)^\t?(\S+)\([^()\n]*\)\n\t+(.+:\d+)`)
	// goroutine matches the lines of the first goroutine's stack.
	goroutine = regexp.MustCompile(`(?m)^\t?goroutine \d+ .*\n(\t?\S.*\n\t.*\n?)+`)
)

// stacks returns the panics that the failures tell of, in a form that can be read.
func stacks(cell *record.Cell, failures []reports.Failure) (texts []string) {
	for _, process := range cell.Processes {
		i := slices.IndexFunc(process.Panics, func(line string) bool {
			return slices.ContainsFunc(failures, func(failure reports.Failure) bool {
				return strings.Contains(failure.Seen, fmt.Sprintf("%s logged %.700q", process.Name, line))
			})
		})
		if i < 0 && slices.ContainsFunc(failures, func(failure reports.Failure) bool { return strings.Contains(failure.Seen, process.Name+" ended (") }) {
			i = slices.IndexFunc(process.Panics, func(line string) bool {
				return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
			})
		}
		if i >= 0 {
			texts = append(texts, process.Name+" panicked: "+readable(logFrom(cell.Logs, process.Panics[i])))
		}
	}
	return slices.Compact(texts)
}

// logFrom returns the log from a line on, as the record has only the start of that line.
func logFrom(logs map[string]string, line string) string {
	for _, name := range slices.Sorted(maps.Keys(logs)) {
		if i := strings.Index(logs[name], line); i >= 0 {
			return logs[name][i:]
		}
	}
	return line
}

// readable returns the cause of the panic with which a log starts, and the calls that led to it.
func readable(log string) string {
	const longestCause, maxFrames, nearby = 700, 12, 5
	line, rest, _ := strings.Cut(log, "\n")
	text := cmp.Or(field(panicField, line), strings.TrimPrefix(line, "panic: "))
	stack := field(stackField, line)
	// A stack further on would be another panic's.
	if at := goroutine.FindStringIndex(rest); stack == "" && at != nil && strings.Count(rest[:at[0]], "\n") < nearby {
		stack = rest[at[0]:at[1]]
	}
	frames := frame.FindAllStringSubmatch(stack, -1)
	// The calls above the last panic only handle it.
	for i, call := range slices.Backward(frames) {
		if call[1] == "panic" {
			frames = frames[i+1:]
			break
		}
	}
	if text = strings.TrimSpace(text); len(text) > longestCause {
		text = strings.ToValidUTF8(text[:longestCause], "") + "..."
	}
	for _, call := range frames[:min(len(frames), maxFrames)] {
		text += "\n  " + call[1] + "\n      " + call[2]
	}
	if len(frames) > maxFrames {
		text += fmt.Sprintf("\n  and %d more calls", len(frames)-maxFrames)
	}
	return text
}

// field is empty if the line has no such field.
func field(pattern *regexp.Regexp, line string) (value string) {
	if found := pattern.FindStringSubmatch(line); found != nil {
		value, _ = strconv.Unquote(found[1])
	}
	return value
}
