package tap

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// rustls refuses a server whose own certificate is an authority.
func TestTheTapPresentsALeafThatItsAuthoritySigned(t *testing.T) {
	g := NewWithT(t)
	tap, err := Start(&rest.Config{Host: "https://127.0.0.1"}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	defer tap.Close()
	config := tap.Join("subject").Config()
	roots, err := cert.NewPoolFromBytes(config.CAData)
	g.Expect(err).NotTo(HaveOccurred())
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	connection, err := dialer.DialContext(t.Context(), "tcp", strings.TrimPrefix(config.Host, "https://"))
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = connection.Close() }()
	chain := connection.(*tls.Conn).ConnectionState().VerifiedChains[0]
	g.Expect(chain).To(HaveExactElements(HaveField("IsCA", false), HaveField("IsCA", true)))
	// Python's strict checks need both of these.
	g.Expect(chain[0].AuthorityKeyId).NotTo(BeEmpty())
	g.Expect(chain[1].KeyUsage & x509.KeyUsageCertSign).NotTo(BeZero())
}
