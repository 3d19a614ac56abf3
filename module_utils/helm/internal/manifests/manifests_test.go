package manifests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListsAreReplacedByTheirItems(t *testing.T) {
	for manifest, want := range map[string][]string{
		"apiVersion: v1\nkind: List\nitems: [{apiVersion: apps/v1, kind: Deployment}]": {"Deployment.apps"},
		"apiVersion: apps/v1\nkind: DeploymentList\nitems: [{metadata: {name: a}}]":    {"Deployment.apps"},
		"apiVersion: v1\nkind: ConfigMapList\nitems:":                                  nil,
	} {
		objects, err := Parse(manifest)
		require.NoError(t, err)
		var kinds []string
		for _, object := range objects {
			kinds = append(kinds, GroupKind(object))
		}
		assert.Equal(t, want, kinds, manifest)
	}
}
