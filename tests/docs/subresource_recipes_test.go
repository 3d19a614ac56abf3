package docs_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func runApproval(t *testing.T, r recipe) {
	h := harness.New(t)
	_, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: "deployer"}}, private)
	require.NoError(t, err)
	h.WriteFile("deployer.csr", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request})))
	r = r.with(t, "name: deployer", "name: "+h.Namespace).with(t, "kubernetes.io/kube-apiserver-client", "example.com/test")
	assert.Equal(t, []bool{true, true}, changes(r.run(h, "", "--check").OK()))
	running := r.start(h, "")
	// The test plays the signer.
	h.Kubectl("wait", "--timeout=2m", "--for=create", "csr/"+h.Namespace)
	h.Kubectl("wait", "--timeout=2m", "--for=condition=Approved", "csr/"+h.Namespace)
	certificate := base64.StdEncoding.EncodeToString([]byte(h.Admin.CA))
	h.Kubectl("patch", "csr", h.Namespace, "--subresource=status", "-p", "status: {certificate: "+certificate+"}")
	run := running.Wait().OK()
	assert.Equal(t, []bool{true, true}, changes(run))
	assert.Equal(t, certificate, run.Tasks[1].Get("result.status.certificate"))
	assert.Equal(t, []bool{false, false}, changes(r.run(h, "").OK()))
}

func runDebugging(t *testing.T, r recipe) {
	h := harness.New(t)
	h.NeedPods()
	// Every test image has a shell, so a folder that only the container app has shows whose files are listed.
	h.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: web-0}, spec: {terminationGracePeriodSeconds: 1, volumes: [{name: own, emptyDir: {}}],
		containers: [{name: app, image: pause, volumeMounts: [{name: own, mountPath: /only-in-app}]}]}}`)
	h.Kubectl("wait", "--timeout=2m", "--for=condition=Ready", "pod/web-0")
	run := r.run(h, "").OK()
	assert.True(t, run.Tasks[0].Changed())
	assert.Contains(t, run.Tasks[1].Text("stdout"), "only-in-app")
}
