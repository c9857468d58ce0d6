package process

import (
	"net"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFreeAddressIsOneThatNobodyElseWillBeGiven(t *testing.T) {
	const lowestPortOfTheKernel = 32768
	g, given := NewWithT(t), map[string]bool{}
	for range 1000 {
		address, err := FreeAddress()
		g.Expect(given[address], err).To(BeFalse(), address)
		g.Expect(netip.MustParseAddrPort(address).Port()).To(BeNumerically("<", lowestPortOfTheKernel))
		given[address] = true
	}
}

func TestAFreeAddressSkipsAPortInUse(t *testing.T) {
	g := NewWithT(t)
	taken, err := FreeAddress()
	g.Expect(err).NotTo(HaveOccurred())
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", taken)
	g.Expect(err).NotTo(HaveOccurred())
	// The same port comes next.
	portsTried.Add(-1)
	g.Expect(FreeAddress()).NotTo(Equal(taken))
	g.Expect(listener.Close()).To(Succeed())
}
