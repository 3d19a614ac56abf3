package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/releaseset"
)

// openSet reads the record of prune_set, and adds the releases that the list lacks to the removals.
func (b *batch) openSet(ctx context.Context) (err error) {
	if b.PruneSet == "" {
		return nil
	} else if len(b.Items) == 0 {
		b.task.Warn("releases is empty, so nothing is pruned. To uninstall a whole set, list its releases with state: absent.")
		return nil
	}
	// The context's namespace would put the sets of staging and production, say, into one record.
	namespace := b.Namespace
	if namespace == "" {
		namespace = b.Items[0].Namespace
		if slices.ContainsFunc(b.Items, func(item Item) bool { return item.Namespace != namespace }) {
			return errors.New("prune_set needs a namespace for its record, and the releases are in several; give namespace beside the list")
		}
	}
	if b.set, err = releaseset.Open(ctx, b.client, namespace, b.PruneSet); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(b.set.Earlier)) {
		if _, listed := b.needs[id]; !listed {
			b.needs[id], b.strays, b.removals = b.set.Earlier[id], append(b.strays, id), append(b.removals, id)
		}
	}
	return nil
}

func (b *batch) isStray(id string) bool { return slices.Contains(b.strays, id) }

// recordGrace is how long the set's record may still be written after a signal.
const recordGrace = 5 * time.Second

// recordEarly adds the releases to the set's record before they are written, so that a killed run leaves none where the next
// would not look. If one of them has yet to bring the record's namespace, that is left to late.
func (b *batch) recordEarly(ctx context.Context) (late func() error, err error) {
	nothing := func() error { return nil }
	if b.set == nil {
		return nothing, nil
	}
	members, namespaceMayCome := releaseset.Members{}, false
	for _, id := range b.deploys {
		members[id] = b.needs[id]
		namespaceMayCome = namespaceMayCome || b.members[id].ReleaseNamespace == b.set.Record.Namespace
	}
	outcome, err := b.set.Add(ctx, members)
	if outcome.Record(b.task, nil); !apierrors.IsNotFound(err) {
		return nothing, err
	} else if !namespaceMayCome {
		return nil, fmt.Errorf("%w; create that namespace in an earlier task, or give that of a release beside the list", err)
	}
	return func() error {
		outcome, err := b.set.Add(ansible.Outlast(ctx, recordGrace), members)
		if outcome.Record(b.task.Part("prune_set"), nil); apierrors.IsNotFound(err) && b.failure() != nil {
			return nil
		}
		return err
	}, nil
}

// forgetRemoved takes the releases out of the record that are gone, or no longer the set's.
func (b *batch) forgetRemoved(ctx context.Context) error {
	if b.set == nil || b.failure() != nil {
		return nil
	}
	outcome, err := b.set.Remove(ctx, slices.DeleteFunc(slices.Clone(b.removals), func(id string) bool { return b.members[id].kept }))
	outcome.Record(b.task.Part("prune_set"), nil)
	return err
}
