package celpath

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"
)

func TestUses(t *testing.T) {
	for expression, want := range map[string]string{
		`object.?status.?phase.orValue('') == 'Done'`:              "object.status.phase=Done",
		`has(oldObject.spec.size)`:                                 "oldObject.spec.size",
		`object.metadata.labels[?'a.b/c'].hasValue()`:              "object.metadata.labels.a.b/c",
		`object.spec.items[0].name.size() > 0`:                     "object.spec.items.*.name",
		`objects.Pod.exists(p, p.spec.containers.all(c, c.image))`: "objects.Pod.*.spec.containers.*.image",
		`objects.Pod.filter(p, true).exists(q, q.other)`:           "objects.Pod.*.other",
		`object.items.all(i, item, item.size)`:                     "object.items.*.size",
		`change in ['created', 'update']`:                          "change=update",
		`'szie' in object.spec`:                                    "object.spec.szie",
		`objects.Pod.map(p, p.spec).exists(object, object.other)`:  "objects.Pod.*.spec",
	} {
		uses := Uses(expression)
		last := uses[len(uses)-1]
		NewWithT(t).Expect(strings.TrimSuffix(strings.Join(last.Path, ".")+"="+ptr.Deref(last.Equals, ""), "=")).To(Equal(want), expression)
	}
}

func TestADefaultIsNoValueOfTheField(t *testing.T) {
	NewWithT(t).Expect(Uses(`object.?status.?phase.orValue('none') != 'none'`)).To(HaveEach(HaveField("Equals", BeNil())))
}
