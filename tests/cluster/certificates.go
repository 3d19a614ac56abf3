package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// KeyPair is a certificate and its private key, as PEM.
type KeyPair struct {
	Cert, Key string
}

// NewAuthority makes a self-signed certificate authority.
func NewAuthority() (KeyPair, error) {
	return certify(&x509.Certificate{
		Subject:  pkix.Name{CommonName: "kubego-test-ca"},
		IsCA:     true,
		KeyUsage: x509.KeyUsageCertSign,
	}, nil)
}

// Issue signs a certificate that is good for the named client, and for a server
// on localhost or 127.0.0.1.
func (ca KeyPair) Issue(user string, groups ...string) (KeyPair, error) {
	signer, err := ca.TLS()
	if err != nil {
		return KeyPair{}, err
	}
	return certify(&x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}, &signer)
}

// TLS gives the pair in the form that crypto/tls takes.
func (ca KeyPair) TLS() (tls.Certificate, error) {
	return tls.X509KeyPair([]byte(ca.Cert), []byte(ca.Key))
}

func certify(template *x509.Certificate, signer *tls.Certificate) (KeyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return KeyPair{}, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.BasicConstraintsValid = true
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = time.Now().AddDate(1, 0, 0)
	cert, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return KeyPair{}, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	return KeyPair{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER})),
	}, err
}
