package kube

import (
	"net/http"
	"strings"

	"kubego/module_utils/text"
)

const maxTokenBytes = 1 << 20

// renewCredential reports whether a request that met a 401 would now carry a fresh credential.
//
// An OIDC token has none to offer: client-go refreshes it by its expiry alone, and a needless
// refresh could spend a refresh token that works only once.
func (c *Client) renewCredential(refused *http.Request) bool {
	config := c.Config
	if config.BearerTokenFile != "" {
		// client-go reads the file again only after about a minute.
		data, err := text.ReadFile(config.BearerTokenFile, maxTokenBytes)
		token := strings.TrimSpace(string(data))
		if err != nil || token == "" || refused.Header.Get("Authorization") == "Bearer "+token {
			return false
		}
		c.rotatedToken.Store(&token)
		return true
	}
	// client-go runs the plugin again on a 401, but does not repeat the request. A static credential turns the plugin off.
	static := config.BearerToken != "" || config.Username != "" || config.CertFile != "" || len(config.CertData) > 0 || c.server.User != nil
	return config.ExecProvider != nil && !static
}
