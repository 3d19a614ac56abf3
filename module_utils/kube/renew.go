package kube

import (
	"net/http"
	"strings"

	"kubego/module_utils/text"
)

const maxTokenBytes = 1 << 20

// renewCredential reports whether a request that met a 401 would now carry a fresh token from its file.
// A plugin's credential is renewed by pluginTransport.
//
// An OIDC token has none to offer: client-go refreshes it by its expiry alone, and a needless
// refresh could spend a refresh token that works only once.
func (c *Client) renewCredential(refused *http.Request) bool {
	if c.Config.BearerTokenFile == "" {
		return false
	}
	// client-go reads the file again only after about a minute.
	data, err := text.ReadFile(c.Config.BearerTokenFile, maxTokenBytes)
	token := strings.TrimSpace(string(data))
	if err != nil || token == "" || refused.Header.Get("Authorization") == "Bearer "+token {
		return false
	}
	c.rotatedToken.Store(&token)
	return true
}
