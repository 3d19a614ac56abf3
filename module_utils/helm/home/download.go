package home

import (
	"context"

	"kubego/module_utils/helm/home/internal/download"
)

// Access is how to reach a repository or a registry.
type Access = download.Access

// Archive is a downloaded chart.
type Archive = download.Archive

func (h *Home) downloads() download.Client {
	return download.Client{Task: h.task, Timeout: h.DownloadTimeout, RegistryConfig: h.settings.RegistryConfig, ByPlugin: h.installed().Fetch}
}

// IsURL tells an address from a path.
func IsURL(location string) bool { return download.IsURL(location) }

// Read returns the bytes of a file or a URL.
func (h *Home) Read(ctx context.Context, location string, limit int64) ([]byte, error) {
	return h.downloads().Read(ctx, location, limit)
}

// Fetch downloads a URL, over HTTP or through the plugin that serves its scheme.
func (h *Home) Fetch(ctx context.Context, address string, access Access) ([]byte, error) {
	return h.downloads().Fetch(ctx, address, access)
}
