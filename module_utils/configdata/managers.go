package configdata

import (
	"slices"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// fieldManager is the name under which the server records the keys that these modules write. It is not
// that of the k8s module, whose keys must stay like anyone else's.
const fieldManager = kube.FieldManager + "-data"

// managers is an object's managedFields, with an entry for fieldManager where one is due.
type managers struct {
	entries []map[string]any
	// rewritten says that the server has yet to get these entries, with the next write.
	rewritten bool
}

func managersOf(live, object map[string]any) managers {
	entries := nested.Maps(live, "metadata", "managedFields")
	switch old := slices.IndexFunc(entries, func(entry map[string]any) bool { return isFromOldRelease(entry, object) }); {
	case slices.ContainsFunc(entries, isOwn):
		return managers{entries: entries}
	case old >= 0:
		entries[old] = nested.With(entries[old], fieldManager, "manager")
	case len(entries) == 0:
		// The server records no patch of an object that has no entry, as when it was created empty.
		entries = []map[string]any{{"manager": fieldManager, "operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": map[string]any{}}}
	default:
		return managers{entries: entries}
	}
	return managers{entries: entries, rewritten: true}
}

func isOwn(entry map[string]any) bool {
	return entry["manager"] == fieldManager && entry["operation"] == "Update"
}

// isFromOldRelease finds the entry of 0.4.1, which wrote under the name of the k8s module. It is taken for
// that module's own if it has the annotation of an apply, or none of the keys that the task gives.
func isFromOldRelease(entry, object map[string]any) bool {
	fields := nested.Map(entry, "fieldsV1")
	if entry["manager"] != kube.FieldManager || entry["operation"] != "Update" || nested.Map(fields, "f:metadata", "f:annotations", "f:"+diff.LastApplied) != nil {
		return false
	}
	for _, field := range dataFields {
		for key := range nested.Map(fields, "f:"+field) {
			if hasKey(object, strings.TrimPrefix(key, "f:")) {
				return true
			}
		}
	}
	return false
}

// ownAlone reports a key that these modules wrote, and in which no other manager has a share.
func (m managers) ownAlone(field, key string) (own bool) {
	for _, entry := range m.entries {
		// A server-side apply of stringData is recorded as such.
		if nested.Map(entry, "fieldsV1", "f:"+field, "f:"+key) != nil || nested.Map(entry, "fieldsV1", "f:stringData", "f:"+key) != nil {
			if own = isOwn(entry); !own {
				return false
			}
		}
	}
	return own
}
