package downstream_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Downstream")
}

var _ = It("reads a failed claim through our own types", func(ctx context.Context) {
	hub, err := clusters.Envtest{Progress: GinkgoWriter}.Create(ctx, "hub")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(hub.Delete)
	Expect(hub.InstallCRDs(ctx, apis.CRDs())).To(Succeed())
	Expect(provisioner.Start(ctx, hub.Config, provisioner.Options{Mode: provisioner.Fail})).Error().NotTo(HaveOccurred())

	c, err := client.New(hub.Config, client.Options{})
	Expect(err).NotTo(HaveOccurred())
	claim := newClaim()
	Expect(c.Create(ctx, claim)).To(Succeed())
	Eventually(ctx, func(g Gomega) {
		g.Expect(c.Get(ctx, client.ObjectKeyFromObject(claim), claim)).To(Succeed())
		g.Expect(claim.Status.Conditions).To(ContainElement(HaveField("Reason", "Failed")))
	}, "1m").Should(Succeed())
})
