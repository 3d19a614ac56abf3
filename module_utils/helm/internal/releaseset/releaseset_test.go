package releaseset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/kube"
)

// Users' clusters hold such records. Never update this one.
func TestTheRecordIsTheOneThatWasReleased(t *testing.T) {
	released := &kube.Object{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{
		"name":        "kubego.releases.platform",
		"annotations": map[string]any{"kubego.core/releases": `{"data/db":[],"shop/cache":[],"shop/web":["data/db","shop/cache"]}`},
	}}}
	assert.Equal(t, released, recordOf(namePrefix+"platform", Members{"shop/web": {"shop/cache", "data/db"}, "data/db": nil, "shop/cache": nil}))
	members, err := membersIn(released)
	require.NoError(t, err)
	assert.Equal(t, Members{"shop/web": {"data/db", "shop/cache"}, "data/db": {}, "shop/cache": {}}, members)
}

func TestAnotherSecretIsNoRecord(t *testing.T) {
	_, err := membersIn(&kube.Object{Object: map[string]any{"kind": "Secret"}})
	assert.ErrorContains(t, err, "choose another name")
}
