package stageapprover

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// The rollout contract runs the approver in both scopes.
func TestWhichRequestsItApprovesByItself(t *testing.T) {
	g, request := NewWithT(t), &api.ApprovalRequest{Spec: api.ApprovalSpec{Stage: "canary"}}
	g.Expect(Options{}.covers(request)).To(BeTrue())
	g.Expect(Options{Stages: []string{"canary"}}.covers(request)).To(BeTrue())
	g.Expect(Options{Stages: []string{"prod"}}.covers(request)).To(BeFalse())
	request.Status.Conditions = []metav1.Condition{{Type: api.ConditionApproved, Status: metav1.ConditionFalse}}
	g.Expect(Options{}.covers(request)).To(BeFalse(), "somebody has refused it")
}
