package k8sinfo

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

func TestMetadataOnlyGivesOneShape(t *testing.T) {
	metadata := map[string]any{"name": "web"}
	for name, fields := range map[string]map[string]any{
		"read by name": {"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": metadata, "spec": "cut"},
		"listed":       {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": metadata},
	} {
		object := &kube.Object{Object: fields}
		assert.Equal(t, map[string]any{"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": metadata},
			(&options{MetadataOnly: true}).fieldsOf(kube.ReplicaSets, object), name)
		assert.Equal(t, fields, (&options{}).fieldsOf(kube.ReplicaSets, object), name)
	}
}
