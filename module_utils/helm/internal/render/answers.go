package render

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/responsebody"
)

// Recorder notes what the cluster answers during one rendering.
type Recorder struct {
	uses    Uses
	objects []string
	// unversioned says that lookup found something, such as a metric, that can change with no resourceVersion to show it.
	unversioned bool
}

// NewRecorder takes what UsesOf gave for the chart.
func NewRecorder(uses Uses) *Recorder { return &Recorder{uses: uses} }

// Wrap returns the transport for the rendering's lookups.
func (r *Recorder) Wrap(next http.RoundTripper) http.RoundTripper { return recordingTransport{next, r} }

// Answers takes the .Capabilities of the rendering. It is not complete if some answer cannot be recorded.
func (r *Recorder) Answers(capabilities *chartutil.Capabilities) (answers fingerprint.Answers, complete bool) {
	answers.Objects = r.objects
	if r.uses.KubeVersion {
		answers.KubeVersion = capabilities.KubeVersion.Version
	}
	if r.uses.HelmVersion {
		answers.HelmVersion = capabilities.HelmVersion.Version
	}
	for _, api := range capabilities.APIVersions {
		if r.uses.OtherAPIs || slices.Contains(r.uses.APINames, api) {
			answers.APIs = append(answers.APIs, api)
		}
	}
	return answers, !r.unversioned
}

// recordedIn reports whether a revision was rendered with the same answers.
func (r *Recorder) recordedIn(revision *release.Release, capabilities *chartutil.Capabilities) bool {
	answers, complete := r.Answers(capabilities)
	return complete && answers.RecordedIn(revision)
}

// note takes a successful answer. A miss needs no note: once the object exists, its UID is among the answers.
func (r *Recorder) note(body []byte) {
	type identity struct {
		Metadata struct{ UID, ResourceVersion string }
	}
	var answer struct {
		identity
		APIVersion, Kind string
		Items            []identity
	}
	if json.Unmarshal(body, &answer) != nil {
		r.unversioned = true
		return
	}
	found := []identity{answer.identity}
	switch {
	case answer.Kind == "APIResourceList":
		return
	case strings.HasSuffix(answer.Kind, "List") && answer.Metadata.UID == "":
		// A list's own resourceVersion moves with every write in the cluster.
		found, r.objects = answer.Items, append(r.objects, answer.APIVersion+"/"+answer.Kind)
	}
	for _, object := range found {
		r.unversioned = r.unversioned || object.Metadata.UID == "" || object.Metadata.ResourceVersion == ""
		r.objects = append(r.objects, object.Metadata.UID+"@"+object.Metadata.ResourceVersion)
	}
}

type recordingTransport struct {
	next     http.RoundTripper
	recorder *Recorder
}

func (t recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return responsebody.Edit(t.next, request, func(body []byte) []byte {
		t.recorder.note(body)
		return body
	})
}
