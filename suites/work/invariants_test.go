package work

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/historytest"
)

func TestInvariants(t *testing.T) {
	const (
		same, differing = `scenario ConfigMap a {data: {value: hub}}`, `scenario ConfigMap a {data: {value: member}}`
		adopted         = `applier ConfigMap a {metadata: {ownerReferences: [{kind: AppliedWork, name: w, uid: x}]}}`
	)
	for name, test := range map[string]struct {
		judge    func(*history.Cell) []history.Breach
		strategy string
		member   []string
		breaches int
	}{
		"takeover by default":     {forbiddenWrites, `{}`, []string{differing, adopted}, 0},
		"takeover under Never":    {forbiddenWrites, `{whenToTakeOver: Never}`, []string{same, adopted}, 1},
		"takeover with no diff":   {forbiddenWrites, `{whenToTakeOver: IfNoDiff}`, []string{same, adopted}, 0},
		"takeover despite a diff": {forbiddenWrites, `{whenToTakeOver: IfNoDiff}`, []string{differing, adopted}, 1},
		"write without takeover":  {forbiddenWrites, `{}`, []string{differing, `applier ConfigMap a {data: {value: hub}}`}, 1},
		"applied, then deleted":   {reportedDeletions, `{}`, []string{same, adopted, `applier ConfigMap a gone`}, 0},
		"reported, then deleted":  {reportedDeletions, `{type: ReportDiff}`, []string{same, adopted, `applier ConfigMap a gone`}, 1},
		"deleted by its user":     {reportedDeletions, `{type: ReportDiff}`, []string{same, `scenario ConfigMap a gone`}, 0},
		"secret in a status":      {leakedSecrets, `{}`, []string{`scenario Secret s {stringData: {key: open-sesame}}`, `applier AppliedWork w {status: {diff: b3Blbi1zZXNhbWU=}}`}, 1},
		"secret redacted":         {leakedSecrets, `{}`, []string{`scenario Secret s {stringData: {key: open-sesame}}`, `applier AppliedWork w {status: {diff: redacted}}`}, 0},
	} {
		work := `scenario Work w {spec: {applyStrategy: ` + test.strategy + `, workload: {manifests: [{kind: ConfigMap, metadata: {name: a}, data: {value: hub}}]}}}`
		cell := &history.Cell{
			Hub: historytest.Parse(t, work), Members: []*history.Cluster{historytest.Parse(t, test.member...)},
			Actors: map[string][]string{"applier": {roleApplier}},
		}
		NewWithT(t).Expect(test.judge(cell)).To(HaveLen(test.breaches), name)
	}
}
