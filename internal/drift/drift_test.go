package drift_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/internal/drift"
)

func TestBetween(t *testing.T) {
	const hidden = drift.Redacted
	for _, test := range []struct{ manifest, live, partial, full string }{
		{`{data: {a: x}}`, `{data: {a: x}, status: {b: 1}, metadata: {uid: u, finalizers: [f]}}`, "", ""},
		{`{data: {a: x}}`, `{data: {a: z}}`, "/data/a x>z", "/data/a x>z"},
		{`{data: {a: x}}`, `{}`, "/data/a x>", "/data/a x>"},
		{`{data: {a: ""}}`, `{data: {}}`, "/data/a >", "/data/a >"},
		{`{data: {a: x}}`, `{data: {a: x, b: z}}`, "", "/data/b >z"},
		{`{spec: {items: [{a: 1}]}}`, `{spec: {items: [{a: 1, defaulted: 2}]}}`, "", "/spec/items/0/defaulted >2"},
		{`{spec: {items: [1]}}`, `{spec: {items: [1, 2]}}`, "/spec/items [1]>[1,2]", "/spec/items [1]>[1,2]"},
		{`{}`, `{metadata: {labels: {kubernetes.io/metadata.name: x, a.k8s.io/b: x, notk8s.io/c: x}}}`, "", "/metadata/labels/notk8s.io~1c >x"},
		{
			`{metadata: {labels: {app.kubernetes.io/name: x}}}`, `{metadata: {labels: {app.kubernetes.io/name: z}}}`,
			"/metadata/labels/app.kubernetes.io~1name x>z", "/metadata/labels/app.kubernetes.io~1name x>z",
		},
		{`{kind: Secret, data: {a: x}}`, `{kind: Secret, data: {a: z, b: w}}`, "/data/a " + hidden + ">" + hidden, "/data/a " + hidden + ">" + hidden + "; /data/b >" + hidden},
	} {
		g := NewWithT(t)
		var manifest, live map[string]any
		g.Expect(yaml.Unmarshal([]byte(test.manifest), &manifest)).To(Succeed())
		g.Expect(yaml.Unmarshal([]byte(test.live), &live)).To(Succeed())
		for full, want := range map[bool]string{false: test.partial, true: test.full} {
			var got []string
			for _, d := range drift.Between(manifest, live, full) {
				got = append(got, d.Path+" "+d.ValueInHub+">"+d.ValueInMember)
			}
			g.Expect(strings.Join(got, "; ")).To(Equal(want), "%s against %s, full %t", test.manifest, test.live, full)
		}
	}
}
