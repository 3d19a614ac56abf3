package safety

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/ansible"
)

type pathUse int

const (
	// source is only read, and so may be searched like files/.
	source pathUse = iota + 1
	// destination is written. A search would send the write to a file of that name in a role.
	destination
	// sourceOrDestination depends on another option.
	sourceOrDestination
	// notLocal has a name like a path's, but names nothing on the task's host.
	notLocal
)

// pathUses classes each option that may name a file, by its name in any module.
var pathUses = map[string]pathUse{
	"binary_path": source, "ca_cert": source, "ca_file": source, "cert_file": source, "chart_ca_cert": source, "chart_ref": source,
	"chart_ssl_cert_file": source, "chart_ssl_key_file": source, "client_cert": source, "client_key": source, "key_file": source,
	"keyring": source, "plugin_path": source, "post_renderer": source, "repo_ca_cert": source, "src": source, "template": source,
	"values_files": source, "verify_chart_keyring": source,
	"from_files": source, "from_env_file": source,
	// persist_config saves a refreshed token, but only in the file that the old one was read from.
	"kubeconfig": source,

	"dest": destination, "destination": destination, "output_dir": destination, "path": destination,

	"local_path": sourceOrDestination,

	"remote_path": notLocal,
}

var pathLikeName = regexp.MustCompile(`(^|_)(paths?|files?|dest|destination|src|output|cache|config|home|keyring|renderer|cert)$|(dirs?|directory|folder)$`)

func isSearched(option ansible.Option) bool {
	return slices.ContainsFunc([]string{"file", "vault", "template"}, option.Is)
}

func TestNoDestinationIsSearchedLikeASource(t *testing.T) {
	var check func(module string, options []ansible.Option)
	check = func(module string, options []ansible.Option) {
		for _, option := range options {
			check(module, option.Options)
			name := module + "'s " + option.Name
			switch pathUses[option.Name] {
			case source:
				assert.Empty(t, option.DestinationIf, name)
			case destination, notLocal:
				assert.False(t, isSearched(option), "%s must not be searched", name)
			case sourceOrDestination:
				assert.NotEmpty(t, option.DestinationIf, "%s needs the tag destinationif", name)
			default:
				mayBePath := option.Is("path") || isSearched(option) || option.Type != "bool" && pathLikeName.MatchString(option.Name)
				assert.False(t, mayBePath, "class %s in pathUses", name)
			}
		}
	}
	for _, module := range modules(t) {
		check(module.Name, module.Options)
	}
}
