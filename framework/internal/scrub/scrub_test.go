package scrub

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
)

func TestASecretGoesInEveryForm(t *testing.T) {
	var known Scrubber
	known.Learn(matrix.Object{"kind": "Secret", "stringData": matrix.Object{"a": `made-up "value" 4711`, "b": "first-line-of-the-key\nsecond-line-of-the-key"}})
	known.Variable("--api-token", "0123456789abcdef")
	known.Variable("--token-file", "some/ordinary/file")
	for text, want := range map[string]string{ //nolint:gosec // They are made up.
		`with made-up "value" 4711.`:         "with (redacted).",
		`{"log":"made-up \"value\" 4711"}`:   `{"log":"(redacted)"}`,
		"?key=made-up+%22value%22+4711":      "?key=(redacted)",
		"  second-line-of-the-key":           "  (redacted)",
		"a long line, cut at 0123456789\nok": "a long line, cut at (redacted)\nok",
		`logged "panic: 01234567"`:           `logged "panic: (redacted)"`,
		`is "0123456..., not 1`:              `is "(redacted)..., not 1`,
		"postgres://app:hunter2@db/x":        "postgres://app:(redacted)@db/x",
		"some/ordinary/file 0123456 of 7":    "some/ordinary/file 0123456 of 7",
	} {
		NewWithT(t).Expect(known.Replacer()(text)).To(Equal(want))
	}
}
