package e2e_test

import (
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/apis"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// removal watches a kind. What it returns gives the revision at which the first of its objects went.
func (o owner) removal(list client.ObjectList) func() (int, error) {
	watcher, err := o.client.Watch(o.t.Context(), list)
	o.Expect(err).NotTo(HaveOccurred())
	return func() (int, error) {
		var event watch.Event
		for event.Type != watch.Deleted {
			o.Eventually(watcher.ResultChan(), "30s").Should(Receive(&event))
		}
		return strconv.Atoi(event.Object.(client.Object).GetResourceVersion())
	}
}

func TestTeardownKeepsAClassUntilItsClaimHasGone(t *testing.T) {
	o := newOwner(t, apis.FulfilmentCRDs()...)
	claim, class := o.removal(&placementv1alpha1.ClusterClaimList{}), o.removal(&placementv1alpha1.ClusterProviderClassList{})
	o.verify(0, o.on(mine, "--subject", o.subject("provisioner", fake("provisioner"), "contracts: [fulfilment]"), "--cell", "fulfilment/fulfil")...)
	claimWent, err := claim()
	o.Expect(err).NotTo(HaveOccurred())
	o.Expect(class()).To(BeNumerically(">", claimWent))
}

func TestAPanicOutlastsTheClusterThatItHappenedOn(t *testing.T) {
	u := newUser(t)
	scenario := u.write("mine.yaml", scenarioHead+`
id: claim/short-lived-member
title: A cluster is removed before its agent has joined it
clauses: [AGENT-2]
needs: {newClusters: true}
fakes: {provisioner: {factory: true}}
steps:
  - create: {fixture: claim, as: claim}
  - eventually: {kind: MemberCluster, count: 1}
  - delete: {of: claim}
  - eventually: {kind: ClusterClaim, count: 0}
`)
	u.write("agent.sh", "#!/bin/sh\necho 'Observed a panic'\nexec "+binary+` fake member-agent "$@"`+"\n")
	command := `[./agent.sh, --through-hub, "--kubeconfig=${hub.kubeconfig}", "--member-kubeconfig=${cluster.kubeconfig}", "--cluster=${cluster.name}"]`
	u.Expect(u.verify(1, "--subject", u.subject("member-agent", command, ""), "--scenario", scenario)).To(ContainSubstring("AGENT-2 broken at stays-up"))
}
