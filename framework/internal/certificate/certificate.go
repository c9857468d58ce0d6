// Package certificate makes the TLS identity of servers on loopback.
package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"time"
)

// Identity is a server's certificate and key, and the authority that its clients trust, all in PEM.
// The authority is a certificate apart, because rustls refuses a server that presents one as its own.
type Identity struct{ Authority, Certificate, Key []byte }

// New returns an identity for 127.0.0.1 and localhost, under an authority that signs nothing else.
// It uses ECDSA, since making an RSA key takes a noticeable part of a short run.
func New() (Identity, error) {
	authorityKey, authorityErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err = errors.Join(authorityErr, err); err != nil {
		return Identity{}, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(0, 1, 0)
	authority, err := sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "fleetproof authority"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}, nil, authorityKey, authorityKey)
	if err != nil {
		return Identity{}, err
	}
	leaf, err := sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "fleetproof"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"localhost"},
	}, authority, key, authorityKey)
	if err != nil {
		return Identity{}, err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	return Identity{encode("CERTIFICATE", authority.Raw), encode("CERTIFICATE", leaf.Raw), encode("PRIVATE KEY", secret)}, err
}

// sign makes a certificate its own issuer if it is given none.
func sign(template, issuer *x509.Certificate, key, issuerKey *ecdsa.PrivateKey) (*x509.Certificate, error) {
	if issuer == nil {
		issuer = template
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer, &key.PublicKey, issuerKey)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}
