package connection

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

func TestFlagsWinOverVariablesOverTheInventory(t *testing.T) {
	r := request{
		Namespace: "variable",
		Inventory: map[string]any{"name": "shop", "context": "entry", "host": "entry", "ssl_ca_cert": "/entry", "verify_ssl": false},
		Settings:  map[string]any{"host": "variable", "ca_cert": "/variable", "api_key": "variable"},
		ExtraArgs: `-n flag --token "a flag" --as me --as-group a --as-group b,c --request-timeout 1m --insecure-skip-tls-verify=false`,
	}
	o, err := r.connection(ansible.NewTask(""))
	require.NoError(t, err)
	assert.Equal(t, []any{"entry", "variable", "/variable", "a flag", "flag", []string{"a", "b,c"}, 60.0, true, false},
		[]any{o.Context, o.Host, o.CACert, o.APIKey, r.Namespace, o.ImpersonateGroups, *o.RequestTimeout, *o.ValidateCerts, o.LikeKubectl})
}

func TestRefusedFlagsShowNoValue(t *testing.T) {
	for flags, phrase := range map[string]string{
		"--tokn=secret": "--tokn is not supported", "-v=secret": "-v is not supported", "--help": "--help is not supported",
		"'--token secret'": "--token is followed by", "--token:secret": "--token is followed by",
		"---token=secret": "misspelt", "secret": "only flags", "--token 'secret": "No closing quotation", "--token": "needs an argument",
	} {
		r := request{ExtraArgs: flags}
		_, err := r.connection(ansible.NewTask(""))
		require.ErrorContains(t, err, phrase)
		assert.NotContains(t, err.Error(), "secret")
	}
}
