// Package records reads and writes the records in which Helm stores a release's revisions.
package records

import (
	"cmp"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"
)

// History is a release's revisions, newest first.
type History []*release.Release

// Installed reports whether the release has objects in the cluster, or should have.
func (h History) Installed() bool { return len(h) > 0 && h[0].Info.Status != release.StatusUninstalled }

// Newest returns nil if no revision has one of the states.
func (h History) Newest(states ...release.Status) *release.Release {
	if i := slices.IndexFunc(h, func(r *release.Release) bool { return slices.Contains(states, r.Info.Status) }); i >= 0 {
		return h[i]
	}
	return nil
}

// Base is the revision that Helm upgrades from, and nil if the release is not installed.
func (h History) Base() *release.Release {
	if !h.Installed() {
		return nil
	}
	return cmp.Or(h.Newest(release.StatusDeployed), h[0])
}

// Next is the number of the next revision.
func (h History) Next() int {
	if len(h) == 0 {
		return 1
	}
	return h[0].Version + 1
}

// RenderedAs returns what templates saw in .Release when the newest revision's manifest was made.
func (h History) RenderedAs() chartutil.ReleaseOptions {
	revision, installed := h[0].Version, false
	for _, r := range h {
		if r.Version == revision {
			installed = r.Info.FirstDeployed.Equal(r.Info.LastDeployed)
			// A rollback reuses the manifest of the revision that it names.
			_, _ = fmt.Sscanf(r.Info.Description, "Rollback to %d", &revision)
		}
	}
	// An install over an uninstalled release is rendered as revision 1 too.
	if installed {
		revision = 1
	}
	return chartutil.ReleaseOptions{Name: h[0].Name, Namespace: h[0].Namespace, Revision: revision, IsInstall: revision == 1, IsUpgrade: revision != 1}
}

// sameRevision tells apart two runs' revisions of one number by when they were made.
func sameRevision(a, b *release.Release) bool {
	return a.Version == b.Version && a.Info.LastDeployed.Equal(b.Info.LastDeployed)
}
