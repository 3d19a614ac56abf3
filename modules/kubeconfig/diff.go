package kubeconfig

import (
	"fmt"
	"maps"
	"reflect"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

func (p *plan) diff() ansible.Diff {
	before, after := byName(p.old.content), byName(p.wanted)
	if p.old.exists {
		before["mode"], after["mode"] = fmt.Sprintf("%04o", p.old.mode), fmt.Sprintf("%04o", mode)
	}
	older, newer := masked(before), masked(after)
	markHiddenChanges(before, after, older, newer)
	return diff.Objects(p.old.path, older, newer, nil)
}

// byName turns the lists into dictionaries, so that a diff shows only the entries that differ.
func byName(config map[string]any) map[string]any {
	out := map[string]any{}
	maps.Copy(out, config)
	for section := range sections {
		list, _ := config[section].([]any)
		entries := map[string]any{}
		for _, item := range list {
			entries[nameOf(item)] = item
		}
		out[section] = entries
	}
	return out
}

func masked(config map[string]any) map[string]any {
	shown, _ := kube.RedactKubeconfig(config)
	out, _ := shown.(map[string]any)
	return out
}

// markHiddenChanges tells two masked values apart where the real ones differ.
func markHiddenChanges(before, after, older, newer map[string]any) {
	for key := range older {
		switch {
		case nested.Map(older, key) != nil && nested.Map(newer, key) != nil:
			markHiddenChanges(nested.Map(before, key), nested.Map(after, key), nested.Map(older, key), nested.Map(newer, key))
		case reflect.DeepEqual(older[key], newer[key]) && !reflect.DeepEqual(before[key], after[key]):
			older[key], newer[key] = ansible.Stars+" (before)", ansible.Stars+" (after)"
		}
	}
}
