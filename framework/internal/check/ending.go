package check

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// A shell gives these exit codes for a program that it cannot execute, and for one that it cannot find.
const notExecutable, notFound = 126, 127

// Ending compares how a command ended with what a step expects. An error means that the end says nothing about the subject.
func Ending(step matrix.Step, ended *record.Command) (*reports.Failure, error) {
	want := step.Ending()
	output, err := regexp.Compile(want.Output)
	if err != nil {
		return nil, fmt.Errorf("output: %w", err)
	}
	forbidden, err := regexp.Compile(want.OutputLacks)
	if err != nil {
		return nil, fmt.Errorf("outputLacks: %w", err)
	}
	// Unlike grep's, Go's $ does not match before the last newline.
	prints := func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(ended.Output) || pattern.MatchString(strings.TrimSuffix(ended.Output, "\n"))
	}
	code, printed := cmp.Or(want.ExitCode, "0"), lastLines(ended.Output)
	exact := code == strconv.Itoa(ended.ExitCode)
	switch {
	case !ended.Ended:
		return StepFailure(step, "the command ends", "it was still running; "+printed), nil
	case !exact && (ended.ExitCode == notExecutable || ended.ExitCode == notFound):
		return nil, fmt.Errorf("the command, or a program that it needs, could not start (exit code %d); %s", ended.ExitCode, printed)
	case !exact && code != "any" && (code != "nonzero" || ended.ExitCode == 0):
		return StepFailure(step, "the command's exit code is "+code, fmt.Sprintf("it exited with %d; %s", ended.ExitCode, printed)), nil
	case !prints(output):
		return StepFailure(step, fmt.Sprintf("the command prints %q", want.Output), printed), nil
	case want.OutputLacks != "" && prints(forbidden):
		return StepFailure(step, fmt.Sprintf("the command does not print %q", want.OutputLacks), "it did; "+printed), nil
	}
	return nil, nil
}

// lastLines cuts only at the start of a line, so that no end of a secret is left.
func lastLines(output string) string {
	const shown = 300
	if output = strings.TrimSpace(output); len(output) <= shown {
		return fmt.Sprintf("it printed %q", output)
	} else if _, last, found := strings.Cut(output[len(output)-shown:], "\n"); found {
		return fmt.Sprintf("its output ended with %q", last)
	}
	return "its last line is too long to show, and is in its log"
}
