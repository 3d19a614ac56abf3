package gitlogin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

const stored = "a-user-with-a-long-name:stored"

// chosen is the login that git itself would send to a URL. It makes no request for that.
func chosen(t *testing.T, env []string, address string) string {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[credential]\nhelper = store\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(home, ".git-credentials"), []byte("https://"+stored+"@example.com\n"), 0o600))
	git := exec.Command("git", "credential", "fill")
	git.Dir, git.Stdin = home, strings.NewReader("url="+address+"\n")
	git.Env = append(git.Env, "HOME="+home, "PATH="+os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0")
	git.Env = append(git.Env, env...)
	answer, _ := git.Output()
	_, login, _ := strings.Cut(strings.TrimSpace(string(answer)), "username=")
	return strings.Replace(login, "\npassword=", ":", 1)
}

func TestWhichLoginGitChooses(t *testing.T) {
	for _, c := range []struct{ remote, asked, want string }{
		{"https://me:p%40ss@example.com/team/app.git", "example.com/team/app.git", "me:p@ss"},
		{"https://me:it's^100%@example.com/team/app", "example.com/team/app", "me:it's^100%"},
		{"https://me:pw@example.com/team/app/overlays/prod?ref=v1", "example.com/team/app", "me:pw"},
		{"https://me:pw@example.com/a/b/c//prod", "example.com/a/b/c", "me:pw"},
		{"https://me:pw@example.com/team/app.git/prod", "example.com/team/base.git", stored},
		{"https://me:pw@other.example.com/team/app.git", "other.example.com/team/submodule.git", "me:pw"},
		{"https://me:pw@other.example.com/team/app.git", "third.example.com/team/app.git", ""},
		{"https://a-user-with-a-long-name@example.com/team/app", "example.com/team/app", stored},
		{"https://token-in-place-of-a-user@example.com/team/app", "example.com/team/app", "token-in-place-of-a-user:"},
	} {
		logins := New(ansible.NewTask(""), 0)
		_, err := logins.Remove(c.remote)
		require.NoError(t, err)
		assert.NotContains(t, Strip(c.remote), "@")
		assert.Equal(t, c.want, chosen(t, logins.Env(), "https://"+c.asked), c)
	}
}

func TestEachAliasHasItsOwnLogin(t *testing.T) {
	aliases, wanted := New(ansible.NewTask(""), 0), map[string]string{}
	for login, want := range map[string]string{
		"me:p%40ss@": "me:p@ss", "me:it's^100%@": "me:it's^100%", "": stored,
		"a-user-with-a-long-name@": stored, "token-in-place-of-a-user@": "token-in-place-of-a-user:",
	} {
		hidden, err := aliases.Hide("https://" + login + "example.com/team/app")
		require.NoError(t, err)
		assert.Equal(t, "https://example.com/team/app", aliases.Erase(hidden))
		wanted[hidden] = want
	}
	require.Len(t, wanted, 5)
	for hidden, want := range wanted {
		assert.Equal(t, want, chosen(t, aliases.Env(), hidden))
		assert.Empty(t, chosen(t, aliases.Env(), strings.Replace(hidden, "example.com", "other.example.com", 1)))
	}
}
