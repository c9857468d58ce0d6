package judge

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestKnownGapsAreStrict(t *testing.T) {
	type gaps = []matrix.Gap
	type failures = []reports.Failure
	gap := matrix.Gap{ID: "gap", Fails: map[string]string{"step": "^found 0$"}}
	other := matrix.Gap{ID: "other", Fails: map[string]string{"later": "x"}}
	racy := matrix.Gap{ID: "racy", Fails: gap.Fails, Racy: true}
	known, wrongText, wrongStep := reports.Failure{Check: "step", Seen: "found 0"}, reports.Failure{Check: "step", Seen: "found 2"}, reports.Failure{Check: "invariant", Seen: "found 0"}
	for name, test := range map[string]struct {
		verdict    verdict
		named, all gaps
		want       reports.Outcome
	}{
		"nothing wrong":                {verdict{}, nil, gaps{gap, racy}, reports.Passed},
		"as described":                 {verdict{failures: failures{known}}, gaps{gap}, nil, reports.KnownGap},
		"something else seen":          {verdict{failures: failures{wrongText}}, gaps{gap}, nil, reports.Failed},
		"at another check":             {verdict{failures: failures{wrongStep}}, gaps{gap}, nil, reports.Failed},
		"one more failure behind many": {verdict{failures: failures{known, known, known, known, known, known, wrongText}}, gaps{gap}, nil, reports.Failed},
		"passing":                      {verdict{}, gaps{gap}, nil, reports.GapClosed},
		"one of two gaps unseen":       {verdict{failures: failures{known}}, gaps{gap, other}, nil, reports.GapClosed},
		"in a cell it does not name":   {verdict{failures: failures{known}}, nil, gaps{gap}, reports.Failed},
		"racy, in such a cell":         {verdict{failures: failures{known}}, nil, gaps{racy}, reports.KnownGap},
		"racy, unseen in its own cell": {verdict{}, gaps{racy}, gaps{racy}, reports.GapClosed},
		"error":                        {verdict{errors: []string{"?"}}, gaps{gap}, nil, reports.Error},
		"error beside a gap":           {verdict{failures: failures{known}, errors: []string{"?"}}, gaps{gap}, nil, reports.Error},
		"error beside a failure":       {verdict{failures: failures{known}, errors: []string{"?"}}, nil, nil, reports.Failed},
		"a fake broke the contract":    {verdict{failures: failures{known}, errors: []string{"?"}, brokenByOthers: true}, nil, nil, reports.Error},
	} {
		var result reports.Result
		test.verdict.conclude(&result, test.named, test.all)
		NewWithT(t).Expect(result.Outcome).To(Equal(test.want), name)
	}
}
