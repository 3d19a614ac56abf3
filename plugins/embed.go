// Package plugins carries the action plugin's Python inside kubego-sdk, which copies it into other collections.
package plugins

import "embed"

// Files holds what every collection needs to run its modules.
//
//go:embed action/__init__.py plugin_utils/runtime/*.py plugin_utils/runtime/binaries/*.py plugin_utils/runtime/binaries/*.sh
var Files embed.FS
