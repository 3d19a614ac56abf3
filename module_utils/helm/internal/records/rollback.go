package records

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/valuemap"
)

// Helm also supersedes a revision that failed, was pending or was uninstalled. Only its description then tells.
var neverFinished = regexp.MustCompile(`^((Release|Upgrade|Rollback) ".*" failed|Marked as failed|The (operation|uninstall) did not finish|` +
	`Initial install underway|Preparing upgrade|Deletion in progress|Uninstallation complete|superseded by new release)`)

// IsGood reports whether a revision is deployed, or was until the next one.
func IsGood(revision *release.Release) bool {
	info := revision.Info
	return info.Status == release.StatusDeployed || info.Status == release.StatusSuperseded && !neverFinished.MatchString(info.Description)
}

// LastGood returns nil for a release that has only failed.
func (h History) LastGood() *release.Release { return h.first(IsGood) }

// Find returns nil if the history has no revision of that number.
func (h History) Find(number int) *release.Release {
	return h.first(func(r *release.Release) bool { return r.Version == number })
}

func (h History) first(matches func(*release.Release) bool) *release.Release {
	if i := slices.IndexFunc(h, matches); i >= 0 {
		return h[i]
	}
	return nil
}

// Previous is where a rollback goes by default: the last good revision before the newest, or nil.
// After a rollback that did not finish it is that one's target, so that a retry does not return to what was being left.
func (h History) Previous() *release.Release {
	newest, older := h[0], h[1:]
	// A rollback's failed wait is described as that of a release.
	description := newest.Info.Description
	if !IsGood(newest) && (strings.HasPrefix(description, "Rollback ") || strings.HasPrefix(description, "Release ")) {
		if target := older.first(func(r *release.Release) bool { return IsGood(r) && sameContent(r, newest) }); target != nil {
			return target
		}
	}
	return older.LastGood()
}

// IsAt reports whether the newest revision is deployed, and is the one of that number or holds the same.
func (h History) IsAt(number int) bool {
	newest, target := h[0], h.Find(number)
	if newest.Info.Status != release.StatusDeployed {
		return false
	}
	// The target's record may have been pruned since.
	return newest.Info.Description == fmt.Sprintf("Rollback to %d", number) || target != nil && sameContent(newest, target)
}

// Applied returns the revisions of which the live objects may hold parts: the last good one, and all that failed since.
func (h History) Applied() History {
	if i := slices.IndexFunc(h, IsGood); i >= 0 && h.Installed() {
		return h[:i+1]
	}
	return h[:1]
}

func sameContent(a, b *release.Release) bool {
	sourceA, labelledA := fingerprint.SourceOf(a)
	sourceB, labelledB := fingerprint.SourceOf(b)
	sameValues := func(a, b map[string]any) bool { return reflect.DeepEqual(valuemap.AsStored(a), valuemap.AsStored(b)) }
	return a.Manifest == b.Manifest && slices.Equal(hookTexts(a), hookTexts(b)) && sameValues(a.Config, b.Config) &&
		(!labelledA || !labelledB || sourceA == sourceB) &&
		fingerprint.OwnFiles(a.Chart) == fingerprint.OwnFiles(b.Chart) && sameValues(a.Chart.Values, b.Chart.Values)
}

// hookTexts is sorted, because `helm test --filter` reorders a record's hooks.
func hookTexts(revision *release.Release) (texts []string) {
	for _, hook := range revision.Hooks {
		texts = append(texts, hook.Manifest)
	}
	slices.Sort(texts)
	return texts
}
