package shellopts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

type parsed struct {
	value, version, password string
	untar                    bool
}

func read(task *ansible.Task, value, password string) (parsed, error) {
	p := parsed{value: value, password: password}
	_, err := Options{
		Values: map[string]*string{"chart_ref": &p.value}, Credentials: map[string]*string{"repo_password": &p.password},
		Flags: map[string]any{"--version": &p.version, "--password": &p.password, "--untar": &p.untar},
	}.Read(task)
	return p, err
}

func TestValuesThatStayLiteral(t *testing.T) {
	for _, value := range []string{"", "app", ">=1.0 <2", "1.2 - 1.4", "/tmp/my charts", "/home/o'neil", "/tmp/it's Bob's", `C:\charts`, "'a' 'b'", "a -copy"} {
		got, err := read(ansible.NewTask(""), value, "")
		require.NoError(t, err, value)
		assert.Equal(t, parsed{value: value}, got)
	}
}

func TestQuotesAndFlags(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for value, want := range map[string]parsed{
		`'>=1.0 <2'`:                     {value: ">=1.0 <2"},
		`"~/my charts"`:                  {value: "/home/me/my charts"},
		`/tmp/my\ charts`:                {value: "/tmp/my charts"},
		"app\n":                          {value: "app"},
		`'a --untar'`:                    {value: "a --untar"},
		`app --untar --version '>1 <2'`:  {value: "app", untar: true, version: ">1 <2"},
		`--version=1 app --untar=false`:  {value: "app", version: "1"},
		`app --debug --password '$HOME'`: {value: "app", password: "$HOME"},
	} {
		got, err := read(ansible.NewTask(""), value, "")
		require.NoError(t, err, value)
		assert.Equal(t, want, got, value)
	}
}

func TestRefusedFlags(t *testing.T) {
	for value, want := range map[string]string{
		"app --wait":                "chart_ref: the flag --wait in it is not supported",
		"app --repository-config=x": "set HELM_REPOSITORY_CONFIG",
		"app other --untar":         "2 words beside its flags",
		"app --untar=maybe":         "takes true or false",
		"app --version":             "lacks a value",
	} {
		task := ansible.NewTask("")
		_, err := read(task, "--password marker "+value, "")
		assert.ErrorContains(t, err, want)
		assert.Equal(t, ansible.Stars, task.Scrub("marker"), value)
	}
}

func TestACredentialLosesOnlyKnownFlags(t *testing.T) {
	for password, want := range map[string]parsed{
		"'secret'":       {password: "'secret'"},
		"two --words":    {password: "two --words"},
		"--untar":        {password: "--untar"},
		"secret --untar": {password: "secret", untar: true},
	} {
		got, err := read(ansible.NewTask(""), "", password)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestReadingsOfALogin(t *testing.T) {
	for given, want := range map[Login][]Login{
		{"me", "it's"}:       {{"me", "it's"}},
		{"me", "two words"}:  {{"me", "two words"}},
		{"me", `'a'"'"'b'`}:  {{"me", "a'b"}, {"me", `'a'"'"'b'`}},
		{"'robot$ci'", "pw"}: {{"robot$ci", "pw"}, {"'robot$ci'", "pw"}},
		{`corp\\me`, "pw"}:   {{`corp\\me`, "pw"}, {`corp\me`, "pw"}},
	} {
		assert.Equal(t, want, given.Readings(ansible.NewTask("")))
	}
}
