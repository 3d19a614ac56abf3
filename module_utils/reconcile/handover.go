package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"kubego/module_utils/kube"
)

// HandOverFields records the fields that a manager has created or patched as applied by it, so that its next apply
// neither conflicts with them nor leaves them behind. It changes no value, and leaves a missing object missing.
func HandOverFields(ctx context.Context, client *kube.Client, ref kube.Ref, manager string) error {
	_, err := Edit(ctx, client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			return nil, nil
		}
		return handOver(ctx, client, ref, live, manager, manager)
	})
	return err
}

// handOver records what the patchers have created or patched as applied by applier. The write is pinned to live,
// and is not sent if they have no such fields.
func handOver(ctx context.Context, client *kube.Client, ref kube.Ref, live *kube.Object, applier string, patchers ...string) (*kube.Object, error) {
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(patchers...), applier)
	if err != nil {
		return nil, fmt.Errorf("cannot hand its fields over to %s: %w", applier, err)
	} else if patch == nil {
		return live, nil
	}
	return client.Patch(ctx, ref, types.JSONPatchType, json.RawMessage(patch), kube.WriteOptions{})
}

// isPatchedBy reports whether handOver has anything to send.
func isPatchedBy(live *kube.Object, patchers ...string) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return isPatchOf(entry, patchers...) })
}

func isPatchOf(entry metav1.ManagedFieldsEntry, managers ...string) bool {
	return entry.Operation == metav1.ManagedFieldsOperationUpdate && entry.Subresource == "" && slices.Contains(managers, entry.Manager)
}
