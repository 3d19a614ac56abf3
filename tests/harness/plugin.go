package harness

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
)

// Plugin is a credential plugin that counts its runs.
type Plugin struct {
	// Path is the program, and Kubeconfig the path of a kubeconfig whose one user runs it.
	Path, Kubeconfig string

	h    *H
	runs string
}

// Plugin writes one that is named aws, whose credential a run therefore keeps.
func (h *H) Plugin(server, script string) *Plugin {
	h.t.Helper()
	return h.PluginNamed("aws", server, script)
}

// PluginNamed writes one for the server at that URL. The script is shell code that sets $token, and may set
// $expires to a time in RFC 3339. It finds the number of this run, from 1, in $run.
func (h *H) PluginNamed(name, server, script string) *Plugin {
	h.t.Helper()
	const version = "client.authentication.k8s.io/v1"
	runs := h.scratchFile("")
	path := filepath.Join(runs+".bin", name)
	require.NoError(h.t, os.Mkdir(filepath.Dir(path), 0o755))
	require.NoError(h.t, os.WriteFile(path, fmt.Appendf(nil, `#!/bin/sh
PATH=/usr/bin:/bin
echo >>%[1]s
run=$(wc -l <%[1]s)
%[2]s
echo '{"apiVersion": "%[3]s", "kind": "ExecCredential", "status": {"token": "'"$token"'"'"${expires:+, \"expirationTimestamp\": \"$expires\"}"'}}'
`, runs, script, version), 0o755))
	return &Plugin{Path: path, h: h, runs: runs, Kubeconfig: h.scratchFile(fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority-data: %s}}]
users: [{name: test, user: {exec: {apiVersion: %s, interactiveMode: Never, command: %q}}}]
`, h.Namespace, server, base64.StdEncoding.EncodeToString([]byte(h.Admin.CA)), version, path))}
}

// Runs counts the plugin's runs so far.
func (p *Plugin) Runs() int { return len(p.h.ReadFile(p.runs)) }

// AdminToken returns the token of a new service account that may do anything, and whose requests Requests lists.
func (h *H) AdminToken() string {
	h.t.Helper()
	name := uniqueName("admin")
	h.Kubectl("create", "serviceaccount", name)
	h.Kubectl("create", "clusterrolebinding", name, "--clusterrole=cluster-admin", "--serviceaccount="+h.Namespace+":"+name)
	return strings.TrimSpace(h.Kubectl("create", "token", name, "--duration=2h"))
}
