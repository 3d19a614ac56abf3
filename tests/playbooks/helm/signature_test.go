package helm

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestPullVerifies(t *testing.T) {
	h := harness.Offline(t)
	signer, err := openpgp.NewEntity("Release Bot", "", "bot@example.com", nil)
	require.NoError(t, err)
	var private, public bytes.Buffer
	require.NoError(t, signer.SerializePrivate(&private, nil))
	require.NoError(t, signer.Serialize(&public))
	helm3(h, "package", write(t, h, "app", app), "-d", "repo", "--sign", "--key", "Release Bot", "--keyring", h.WriteFile("secring.gpg", private.String()))
	pull := args{"chart_ref": serve(t, publish(t, h)) + "/app-0.1.0.tgz", "destination": filepath.Join(h.Dir, "pulled")}
	verified := with(pull, args{"verify_chart": true, "verify_chart_keyring": h.WriteFile("pubring.gpg", public.String())})
	assert.Contains(t, converge(t, h, "helm_pull", verified).Text("stdout"), "Signed by: Release Bot")
	assert.Equal(t, h.ReadFile("repo/app-0.1.0.tgz.prov"), h.ReadFile("pulled/app-0.1.0.tgz.prov"))
	steady(t, h, "helm_pull", with(pull, args{"provenance": true}))

	genuine := h.ReadFile("pulled/app-0.1.0.tgz")
	publish(t, h, with(app, files{"values.yaml": "altered: true\n"}))
	assert.Contains(t, failure(t, h.Module("helm_pull", verified)), "cannot verify")
	assert.Equal(t, genuine, h.ReadFile("pulled/app-0.1.0.tgz"))
}
