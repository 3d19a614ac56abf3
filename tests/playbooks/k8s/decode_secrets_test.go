package k8s_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestDecodeSecrets(t *testing.T) {
	h := harness.New(t)
	h.Apply("---\n" + `{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {binary: /w==}, stringData: {password: "pässword\n", hidden: unseen, empty: ""}}` + "\n" + configMap("db"))
	const read = "module: k8s_info, decode_secrets: true, "
	assert.Equal(t, harness.Object{"password": "pässword\n", "empty": ""}, succeeds(t, h, read+"kind: Secret, hidden_fields: [data.hidden]").Map("resources.0.stringData"))
	assert.False(t, succeeds(t, h, read+"kind: ConfigMap, name: db").Has("resources.0.stringData"))

	unready := fails(t, h, read+"kind: Secret, name: db, wait_for: [{jsonpath: .data.missing}], wait_timeout: 1")
	assert.True(t, unready.Has("resources.0.stringData.hidden"))
	assert.NotContains(t, unready.JSON(), "unseen")
}
