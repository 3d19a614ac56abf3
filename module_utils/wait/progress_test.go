package wait

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

func TestProgressShowsNoValueOfAWaitFor(t *testing.T) {
	test := fieldTest{Field: Field{JSONPath: ".data.key", Equals: new("wanted")}, template: "{.data.key}"}
	verdict := test.rule(&kube.Object{Object: map[string]any{"data": map[string]any{"key": "live"}}})
	line := (&Waiter{}).describe(t.Context(), []*Target{{Ref: kube.Pods.Ref("shop", "web"), Verdict: verdict}})
	assert.Equal(t, "Pod shop/web: .data.key does not have the value asked for", line)
}
