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

func TestSplitFlags(t *testing.T) {
	for text, want := range map[string][]string{
		// These work on kubernetes.core.
		`--as=CORP\bob  -n shop`: {`--as=CORP\bob`, "-n", "shop"},
		`--as o'neil`:            {"--as", "o'neil"},

		`--as='a b' -n'shop'`: {"--as=a b", "-nshop"},
		`--as "CORP\bob"`:     {"--as", `CORP\bob`},
		`--as=a\ b`:           {"--as=a b"},
		`--as=CORP\\bob`:      {`--as=CORP\bob`},
		`--as=o\'neil`:        {"--as=o'neil"},
	} {
		got, err := splitFlags(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}
