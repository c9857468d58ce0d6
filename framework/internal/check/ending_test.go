package check

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestEnding(t *testing.T) {
	exits := func(code int, output string) record.Command {
		return record.Command{Ended: true, ExitCode: code, Output: output}
	}
	const cannotStart = "error: the command, or a program that it needs, could not start"
	long := strings.Repeat("x", 400)
	for name, test := range map[string]struct {
		want  matrix.Ending
		ended record.Command
		seen  string
	}{
		"zero by default":          {matrix.Ending{}, exits(0, ""), "passed"},
		"not zero":                 {matrix.Ending{}, exits(1, "no\n"), `it exited with 1; it printed "no"`},
		"that code":                {matrix.Ending{ExitCode: "3"}, exits(3, ""), "passed"},
		"another code":             {matrix.Ending{ExitCode: "3"}, exits(0, ""), "it exited with 0"},
		"nonzero":                  {matrix.Ending{ExitCode: "nonzero"}, exits(2, ""), "passed"},
		"zero is not nonzero":      {matrix.Ending{ExitCode: "nonzero"}, exits(0, ""), "it exited with 0"},
		"any":                      {matrix.Ending{ExitCode: "any"}, exits(9, ""), "passed"},
		"no end":                   {matrix.Ending{ExitCode: "any"}, record.Command{ExitCode: -1, Output: "waiting"}, `it was still running; it printed "waiting"`},
		"no start is no refusal":   {matrix.Ending{ExitCode: "nonzero"}, exits(127, ""), cannotStart},
		"nor any end":              {matrix.Ending{ExitCode: "any"}, exits(126, ""), cannotStart},
		"unless the step says so":  {matrix.Ending{ExitCode: "127"}, exits(127, ""), "passed"},
		"output":                   {matrix.Ending{Output: "b+"}, exits(0, "a\nbb\nc"), "passed"},
		"a whole line":             {matrix.Ending{Output: "^done$"}, exits(0, "done\n"), "passed"},
		"other output":             {matrix.Ending{Output: "^done$"}, exits(0, "not done\n"), `it printed "not done"`},
		"no output":                {matrix.Ending{Output: "."}, exits(0, ""), `it printed ""`},
		"whole lines are shown":    {matrix.Ending{Output: "y"}, exits(0, long+"\nend\n"), `its output ended with "end"`},
		"a long line is not blank": {matrix.Ending{Output: "y"}, exits(0, long), "its last line is too long to show"},
		"lacks":                    {matrix.Ending{OutputLacks: "done"}, exits(0, "gave up\n"), "passed"},
		"does not lack":            {matrix.Ending{Output: "gave up", OutputLacks: "done"}, exits(0, "done\ngave up\n"), "it did; "},
		"a bad pattern":            {matrix.Ending{Output: "("}, exits(0, ""), "error: output: "},
	} {
		seen := "passed"
		if failure, err := Ending(matrix.Step{Run: &matrix.Run{Ending: test.want}}, &test.ended); err != nil {
			seen = "error: " + err.Error()
		} else if failure != nil {
			seen = failure.Seen
		}
		NewWithT(t).Expect(seen).To(HavePrefix(test.seen), name)
	}
}
