package evidence

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/reports"
)

func published(cell record.Cell, seen string) reports.Result {
	known := &scrub.Scrubber{}
	known.Secret("hunter2-hunter2")
	result, _ := Publish(reports.Result{Failures: []reports.Failure{{Seen: seen}}}, nil, &cell, nil, known)
	return result
}

func TestATimelineShowsTheValueThatChanged(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, test := range []struct{ before, after, detail string }{
		{`{spec: {all: [{a: ` + long + `, in: [{zone: east}]}]}}`, `{spec: {all: [{a: ` + long + `, in: [{zone: west}]}]}}`, `all[0].in[0].zone="west"`},
		{`{spec: {all: [{a: 1}, {a: 2}, {a: 3}]}}`, `{spec: {all: [{a: 1}, {a: 3}]}}`, `all[1]=absent (was {"a":2})`},
		{`{spec: {all: [{a: 2}]}}`, `{spec: {all: [{a: 1}, {a: 2}]}}`, `all[0].a=1`},
		{`{spec: {all: [a]}}`, `{spec: {all: [a, b]}}`, `all=["a","b"]`},
		{`{spec: {type: A}}`, `{spec: {type: B}}`, `type="B"`},
		{`{status: {}}`, `{status: {of: [{conditions: [{type: Ready, status: "True", reason: R}]}]}}`, `of[0].conditions.Ready.status="True"`},
		{`{status: {conditions: [{type: Ready, reason: A}]}}`, `{status: {conditions: [{type: Ready, reason: B}]}}`, `conditions.Ready.reason="B"`},
		{`{spec: {text: ` + long + `old}}`, `{spec: {text: ` + long + `new}}`, `text="...` + long[:117] + `new"`},
		{`{spec: {text: hunter2-hunter2` + long[:107] + `old}}`, `{spec: {text: hunter2-hunter2` + long[:107] + `new}}`, `text="(redacted)` + long[:107] + `new"`},
		{`{spec: {all: [{kind: Secret, data: {pin: a}}]}}`, `{spec: {all: [{kind: Secret, data: {pin: b}}]}}`, `a Secret's value`},
	} {
		versions := historytest.Parse(t, "scenario Thing a "+test.before, "keeper Thing a "+test.after).Versions
		NewWithT(t).Expect(published(record.Cell{Clusters: []record.Cluster{{Versions: versions}}}, "").Timeline[1].Detail).To(Equal(test.detail))
	}
}

func TestATimelineShowsWhyAWriteWasRefused(t *testing.T) {
	refused := record.Request{Actor: "keeper", Verb: record.VerbUpdate, Kind: "Thing", Status: 422, Refusal: "hunter2-hunter2 is too long"}
	NewWithT(t).Expect(published(record.Cell{Clusters: []record.Cluster{{Requests: []record.Request{refused}}}}, "").Timeline).
		To(ConsistOf(HaveField("Detail", "422: (redacted) is too long")))
}

func TestAPanicIsReadable(t *testing.T) {
	const cause, calls = `no "hunter2-hunter2"`, "main.(*R).Reconcile(0x1, {0x2, 0x3})\n\t/src/r.go:7 +0x1d\nmain.main()\n\t/src/main.go:3 +0x2\n"
	stack := "goroutine 1 [running]:\nruntime.logPanic({0x1})\n\t/" + strings.Repeat("x", 1000) + ".go:1 +0x1\npanic({0x1?, 0x2?})\n\t/go/panic.go:2 +0x1\n" + calls
	for name, log := range map[string]string{
		"zap":   fmt.Sprintf("ERROR\tObserved a panic\t{\"panic\": %q, \"stacktrace\": %q}\n", cause, stack),
		"JSON":  fmt.Sprintf(`{"msg":"Observed a panic","panic":%q,"stacktrace":%q}`+"\n", cause, stack),
		"klog":  fmt.Sprintf("E0101 \"Observed a panic\" panic=%q stacktrace=<\n\t%s>\n", cause, strings.ReplaceAll(stack, "\n", "\n\t")),
		"crash": "panic: " + cause + "\n\ngoroutine 1 [running]:\n" + calls + "\ngoroutine 2 [sleep]:\nmain.other()\n\t/src/other.go:1\n",
	} {
		line, _, _ := strings.Cut(log[:min(len(log), 1000)], "\n")
		cell := record.Cell{Processes: []record.Process{{Name: "agent", Panics: []string{"of another cell", line}}}, Logs: map[string]string{"agent.log": "started\n" + log}}
		seen := fmt.Sprintf("agent logged %.700q", line)
		if name == "crash" {
			seen = "agent ended (exit status 2)"
		}
		g := NewWithT(t)
		g.Expect(published(cell, seen).Message).To(Equal("agent panicked: no \"(redacted)\"\n  main.(*R).Reconcile\n      /src/r.go:7\n  main.main\n      /src/main.go:3"), name)
		g.Expect(published(cell, "found 0").Message).To(BeEmpty(), name)
	}
}
