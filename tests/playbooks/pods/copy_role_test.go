package pods

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyASourceIsSearchedInTheRole(t *testing.T) {
	h := start(t, "")
	inApp(h, "printf downloaded >/tmp/theirs")
	own := h.WriteFile("roles/web/files/app.conf", "the role's")
	h.WriteFile("roles/web/tasks/main.yml", `
- kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: app.conf, remote_path: /tmp/ours}
- kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: ./app.conf, remote_path: /tmp/theirs, state: from_pod}
`)

	h.Playbook("- {hosts: localhost, gather_facts: false, roles: [web]}").OK()

	assert.Equal(t, "the role's", inApp(h, "cat /tmp/ours"))
	assert.Equal(t, "the role's", h.ReadFile(own))
	assert.Equal(t, "downloaded", h.ReadFile("app.conf"))
}
