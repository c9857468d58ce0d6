package e2e_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// The cells share runs, because a start costs more than they do.
func TestMetricsEventsQuietAndRefusals(t *testing.T) {
	u := newUser(t)
	const folder = "./test/e2e/testdata/greeter"
	u.run(0, "go", "build", "-o", filepath.Join(u.dir, "greeter"), folder)
	subject := u.subject("greeter", "[./greeter]", `    env: &env {URL: "${hub.url}", TOKEN: "${hub.tokenFile}", CA: "${hub.caFile}", METRICS: "${address.m}"}
    metrics: http://${address.m}/metrics
  - {roles: [asker], command: [./greeter], env: *env}
budgets: {patience: 1s}`)

	// The sweep leaves the cells with metrics and events alone.
	output := u.verify(1, "--matrix", folder, "--subject", subject, "--faults", "--refusals",
		"--cell", "greeter/counts", "--cell", "greeter/misspelt-metric", "--cell", "greeter/records", "--cell", "greeter/answers")
	u.hasVerdicts(map[string]string{
		"greeter/counts/does=right":           "passed",
		"greeter/counts/does=right-again":     "passed",
		"greeter/counts/does=only-answers":    "failed GREET: found 0; .*the where condition is false of the value 0",
		"greeter/counts/does=miscounts":       "failed GREET: found 1; .*answers_total",
		"greeter/misspelt-metric":             "error .*no sample of answerz_total",
		"greeter/records/does=right":          "passed",
		"greeter/records/does=only-answers":   "failed GREET: found 0$",
		"greeter/records/does=blames-another": "failed GREET: found 0$",
		"greeter/answers":                     "passed",
		"greeter/answers+crash-1-greeter":     "passed",
		"greeter/answers+lose-1-greeter":      "passed",
		"greeter/answers+error-1-greeter":     "passed",
		// Its first write is the event, which the sweep does not count.
		"greeter/answers+conflict-1-greeter":       "failed GREET: .*data.answer is absent",
		"greeter/answers+hold-1-ConfigMap-greeter": "passed",
	})
	u.Expect(output).To(And(MatchRegexp(`greeter +greeter +subject`), Not(MatchRegexp(`asker +subject|provisioner|unsupported`))))

	u.verify(1, "--matrix", folder, "--subject", subject, "--cell", "greeter/rests", "--cell", "greeter/asks")
	u.hasVerdicts(map[string]string{
		"greeter/rests/does=right":   "passed",
		"greeter/rests/does=fidgets": "failed GREET: greeter updated ConfigMap default/question",
		"greeter/asks/does=wait":     "passed",
		"greeter/asks/does=meddle":   "failed ASK: found 0",
	})
}
