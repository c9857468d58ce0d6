package actor

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestADeletionIsTheDeployedProgramsUnlessTheCollectorHadCause(t *testing.T) {
	one := []*program{{spec: &matrix.Process{Name: "mine", FieldManager: "acme"}}}
	two := append([]*program{{spec: &matrix.Process{Name: "other", FieldManager: "other"}}}, one...)
	const owner, owned = `scenario Thing owner {}`, `scenario Thing a {metadata: {ownerReferences: [{uid: "1"}]}}`
	for name, test := range map[string]struct {
		lines    []string
		suspects []*program
		author   string
	}{
		"no owner":        {[]string{`scenario Thing a {}`}, one, "mine"},
		"its owner stays": {[]string{owner, owned}, one, "mine"},
		"its owner went":  {[]string{owner, owned, `scenario Thing owner gone`}, one, ""},
		"two could do it": {[]string{`scenario Thing a {}`}, two, ""},
	} {
		versions := historytest.Parse(t, append(test.lines, `nobody Thing a gone`)...).Versions
		last := len(versions) - 1
		NewWithT(t).Expect(likelyAuthor(versions[last], versions[:last], test.suspects)).To(Equal(test.author), name)
	}
}

func TestWhatTheControlPlaneFinishesIsNotTheDeployedPrograms(t *testing.T) {
	one := []*program{{spec: &matrix.Process{Name: "mine", FieldManager: "acme"}}}
	for finalizers, author := range map[string]string{"": "", "foregroundDeletion": "", "customresourcecleanup.apiextensions.k8s.io": "", "example.com/mine": "mine"} {
		versions := historytest.Parse(t, `scenario Thing a {metadata: {finalizers: [`+finalizers+`]}}`, `scenario Thing a `+deleted, `nobody Thing a gone`).Versions
		NewWithT(t).Expect(likelyAuthor(versions[2], versions[:2], one)).To(Equal(author), finalizers)
	}
}

const deleted = `{metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`

func TestABuiltInProcessIsToldFromOtherControllers(t *testing.T) {
	contract := &matrix.Contract{Roles: []matrix.Role{{Name: "sweeper", Writes: map[string][]string{"Namespace": {"status"}, "Pod": {"delete"}}}}}
	for _, test := range []struct {
		kind, before, write string
		its                 bool
	}{
		{"Namespace", "{}", "{metadata: {labels: {a: b}}}", true},
		{"Pod", "{}", deleted, true},
		{"Pod", deleted, "{status: {phase: Failed}}", false},
		{"Pod", deleted, "{metadata: {finalizers: null}}", true},
		{"Pod", deleted, "gone", true},
		{"CustomResourceDefinition", "{}", deleted, true},
		{"CustomResourceDefinition", deleted, "gone", false},
	} {
		object := "nobody " + test.kind + " a "
		versions := historytest.Parse(t, object+"{metadata: {finalizers: [hold]}}", object+test.before, object+test.write).Versions
		NewWithT(t).Expect(isItsJob(contract, &matrix.Process{Roles: []string{"sweeper"}}, versions[2])).To(Equal(test.its), "%+v", test)
	}
}
