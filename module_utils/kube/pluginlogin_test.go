package kube

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func writeUnder(t *testing.T, folder, name, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
}

// pluginOf makes the plugin of a command line, whose first words may set variables.
func pluginOf(t *testing.T, line string, from origin) *plugin {
	config, words := &clientcmdapi.ExecConfig{APIVersion: pluginV1}, strings.Fields(line)
	for ; strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		config.Env = append(config.Env, clientcmdapi.ExecEnvVar{Name: name, Value: value})
	}
	config.Command, config.Args = words[0], words[1:]
	p, err := newPlugin(&rest.Config{ExecProvider: config}, from)
	require.NoError(t, err)
	return p
}

func TestWhichFilesHoldALogin(t *testing.T) {
	const azure = "kubelogin get-token --server-id x"
	for _, c := range []struct {
		line, file string
		counts     bool
	}{
		{"/usr/bin/aws eks get-token", ".aws/credentials", true},
		{"aws", ".aws/config", true},
		{"aws", ".aws/sso/cache/a.json", true},
		{"AWS_SHARED_CREDENTIALS_FILE=~/keys aws", "keys", true},
		{"AWS_WEB_IDENTITY_TOKEN_FILE=token aws-iam-authenticator", "token", true},
		{"aws", "notes", false},
		{"gke-gcloud-auth-plugin", ".config/gcloud/configurations/config_default", true},
		{"gke-gcloud-auth-plugin", ".kube/gke_gcloud_auth_plugin_cache", true},
		{"CLOUDSDK_CONFIG=other gcloud", "other/active_config", true},
		{"GOOGLE_APPLICATION_CREDENTIALS=key.json gcloud", "key.json", true},
		{"gcloud", ".config/gcloud/logs/today.log", false},
		{azure, ".azure/azureProfile.json", true},
		{azure, ".kube/cache/kubelogin/auth.json", true},
		{azure + " --cache-dir own", "own/auth.json", true},
		{"AZURE_CONFIG_DIR=other " + azure, "other/msal_token_cache.json", true},
		{"AZURE_CONFIG_DIR=other " + azure, "other/az.sess", false},
	} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Chdir(home)
		p := pluginOf(t, c.line, origin{})
		states := map[string]bool{}
		for _, content := range []string{"alice", "carol", "carol"} {
			writeUnder(t, home, c.file, content)
			state, known := p.loginState()
			assert.True(t, known, c)
			states[state] = true
		}
		assert.Len(t, states, map[bool]int{true: 2, false: 1}[c.counts], c)
	}
}

func TestWhichLoginsAreNotKnown(t *testing.T) {
	for line, file := range map[string][2]string{
		"aws-vault exec prod":                     {"unused", ""},
		"kubelogin get-token --oidc-issuer-url=x": {"unused", ""},
		"aws":                    {".aws/config", "[profile a]\ncredential_process = helper"},
		"gcloud":                 {".config/gcloud/configurations/config_a", "[auth]\naccess_token_file = /token"},
		"gke-gcloud-auth-plugin": {".config/gcloud/application_default_credentials.json", `{"credential_source": {"executable": {}}}`},
	} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		writeUnder(t, home, file[0], file[1])
		_, known := pluginOf(t, line, origin{}).loginState()
		assert.False(t, known, line)
	}
}

func TestInWhichFolderAPluginRuns(t *testing.T) {
	here, there := t.TempDir(), t.TempDir()
	t.Chdir(here)
	for name, folders := range map[string][]string{"here": {here}, "there": {there}, "both": {here, there}} {
		for _, folder := range folders {
			writeUnder(t, folder, name, "")
		}
	}
	from := origin{user: &clientcmdapi.AuthInfo{LocationOfOrigin: filepath.Join(there, "config")}}
	for line, folder := range map[string]string{
		"sh there": there, "sh --key=there": there, "KEY=there sh": there, "sh both there": there,
		"sh here": "", "sh both": "", "sh neither": "", "sh here there": "",
	} {
		assert.Equal(t, folder, pluginOf(t, line, from).call.Dir, line)
	}
}

func TestWhatAPluginPrintsAsItEndsIsNotShown(t *testing.T) {
	seen := filepath.Join(t.TempDir(), "seen")
	script := `printf 'Enter the code:' >&2; until [ -e ` + seen + ` ]; do sleep 0.05; done; set -x; sleep 2 & echo '{"status": {"token": "a"}}'`
	p, err := newPlugin(&rest.Config{ExecProvider: shellPlugin(script)}, origin{})
	require.NoError(t, err)
	var shown []string
	p.announce = func(text string) {
		shown = append(shown, text)
		assert.NoError(t, os.WriteFile(seen, nil, 0o600))
	}
	_, err = p.run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"sh: Enter the code:"}, shown)
}
