package fleet

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

func workOf(strategy string, answers ...Answer) *workv1beta1.Work {
	work := &workv1beta1.Work{ObjectMeta: metav1.ObjectMeta{Generation: 1}, Spec: workv1beta1.WorkSpec{ApplyStrategy: &workv1beta1.ApplyStrategy{Type: strategy}}}
	for _, answer := range answers {
		raw := fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app", "annotations": {%q: %q}}}`, AnswerKey, answer)
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, workv1beta1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
	}
	return work
}

func TestAWorkGetsTheWorstAnswer(t *testing.T) {
	for _, test := range []struct {
		work   *workv1beta1.Work
		member Answer
		want   string
	}{
		{workOf(""), "", "Applied=True Available=True"},
		{workOf("", Healthy, Unavailable, Untrackable), Healthy, "Applied=True Available=False"},
		{workOf("", Unavailable), Fail, "Applied=False"},
		{workOf("", Stall), Fail, ""},
		{workOf(workv1beta1.ReportDiff, Unavailable), Healthy, "DiffReported=True"},
		{workOf(workv1beta1.ReportDiff), Fail, "DiffReported=False"},
	} {
		answer(test.work, test.member)
		var said []string
		for _, condition := range test.work.Status.Conditions {
			said = append(said, condition.Type+"="+string(condition.Status))
		}
		NewWithT(t).Expect(strings.Join(said, " ")).To(Equal(test.want))
	}
}

func TestAnAnswerChangesOnlyWithItsGeneration(t *testing.T) {
	g, work := NewWithT(t), workOf("", Untrackable)
	answer(work, Healthy)
	work.Status.Conditions[1].LastTransitionTime = metav1.Time{}
	answer(work, Healthy)
	g.Expect(work.Status.Conditions[1].LastTransitionTime).To(BeZero())

	work.Generation++
	answer(work, Healthy)
	g.Expect(work.Status.Conditions[1]).To(And(HaveField("Reason", "WorkNotTrackable"), HaveField("ObservedGeneration", int64(2)), HaveField("LastTransitionTime", Not(BeZero()))))
}
