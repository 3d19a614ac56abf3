package helm

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/module_utils/ansible"
)

func (i Item) id() string { return i.Namespace + "/" + i.Name }

func (i Item) isAbsent() bool { return i.ReleaseState == "absent" }

func joinIDs(ids []string) string { return strings.Join(ids, ", ") }

// resolveNeeds checks the list's names, and returns each release's needs. All are written as "namespace/name".
func resolveNeeds(items []Item) (map[string][]string, error) {
	needs := map[string][]string{}
	for _, item := range items {
		if err := chartutil.ValidateReleaseName(item.Name); err != nil {
			return nil, fmt.Errorf("release name %q: %w", item.Name, err)
		} else if faults := validation.IsDNS1123Label(item.Namespace); len(faults) > 0 {
			return nil, fmt.Errorf("release %s: its namespace %q is not valid: %s", item.Name, item.Namespace, faults[0])
		} else if _, twice := needs[item.id()]; twice {
			return nil, fmt.Errorf("release %s is listed twice", item.id())
		}
		needs[item.id()] = nil
		for _, need := range item.Needs {
			needed, err := findNeed(items, item.Namespace, need)
			if err == nil && needed.isAbsent() && !item.isAbsent() {
				err = fmt.Errorf("%s, which is to be absent; remove the need, or uninstall both", needed.id())
			}
			if err != nil {
				return nil, fmt.Errorf("release %s needs %w", item.id(), err)
			}
			needs[item.id()] = append(needs[item.id()], needed.id())
		}
	}
	return needs, nil
}

// findNeed takes a bare name for the release in the same namespace, or else for the only one of that name.
func findNeed(items []Item, namespace, need string) (found Item, err error) {
	var namesakes, known []string
	for _, item := range items {
		if item.id() == need || item.id() == namespace+"/"+need {
			return item, nil
		} else if item.Name == need {
			found, namesakes = item, append(namesakes, item.id())
		}
		known = append(known, item.Name, item.id())
	}
	switch near := ansible.Nearest(need, slices.Compact(known)); {
	case len(namesakes) > 1:
		return found, fmt.Errorf("%s, which may be any of %s; write one of those", need, joinIDs(namesakes))
	case len(namesakes) == 1:
		return found, nil
	case near != "":
		return found, fmt.Errorf("%s, which is not in the list; did you mean %s?", need, near)
	}
	return found, fmt.Errorf("%s, which is not in the list", need)
}
