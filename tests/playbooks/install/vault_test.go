package install

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}=*`)

// holds looks for text in data, through any number of layers of base64.
func holds(data []byte, text string) bool {
	return bytes.Contains(data, []byte(text)) || slices.ContainsFunc(base64Run.FindAll(data, -1), func(run []byte) bool {
		decoded, _ := base64.StdEncoding.DecodeString(string(run))
		return holds(decoded, text)
	})
}

// filesHolding leaves out files of the size of a binary.
func filesHolding(text string, folders ...string) (found []string) {
	for _, folder := range folders {
		_ = filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
				if data, _ := os.ReadFile(path); holds(data, text) {
					found = append(found, path)
				}
			}
			return nil
		})
	}
	return found
}

func TestVaultedTextReachesNoFileUnderAsyncOrBecome(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		needSudo(h)
		const marker = "decrypted-marker"
		temporary := openFolder(t, h, "temporary")
		h.Vars["ansible_system_tmpdirs"] = []string{temporary}
		var searches atomic.Int32
		vaulted := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/"+h.Namespace) {
				searches.Add(1)
				assert.Empty(t, filesHolding(marker, h.Home, h.Env["TMPDIR"], temporary))
			}
			pass.ServeHTTP(w, r)
		})
		// It is larger than a pipe holds.
		h.Vars["vaulted"] = h.WriteFile("vaulted", h.ReadFile(vaulted)+"\n# "+marker+strings.Repeat(" ", 100_000))
		h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
		h.Command("ansible-vault", "encrypt", "vaulted").OK()

		h.Play(`
			- name: async
			  kubego.core.k8s_info: &read {kind: Namespace, name: "{{ ns }}", kubeconfig: "{{ vaulted }}"}
			  async: 120
			  poll: 1
			- {name: root, kubego.core.k8s_info: *read, become: true}
			- {name: su, kubego.core.k8s_info: *read, become: true, become_user: nobody, become_method: su, become_flags: -s /bin/sh}
		`)

		assert.EqualValues(t, 3, searches.Load())
	})
}
