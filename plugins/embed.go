// Package plugins carries the action plugin's Python inside kubego-sdk, which copies it into other collections.
package plugins

import "embed"

// Files holds the folders action and plugin_utils.
//
//go:embed action/*.py plugin_utils/*.py plugin_utils/*.sh
var Files embed.FS
