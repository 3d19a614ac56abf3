package render

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/kube"
)

// hideOwnObjects shows lookup the cluster as it was before a revision created its Secrets and ConfigMaps. Charts keep
// a random password in those. While there was none to find, each use of it in a template drew another one.
type hideOwnObjects struct {
	next http.RoundTripper
	// created holds their data by API path. An object whose data has changed since is a real change, and is not hidden.
	created map[string]map[string]string
}

// createdData returns the data of the Secrets and ConfigMaps that the newest revision added, by API path.
func createdData(history records.History) map[string]map[string]string {
	created := dataByPath(history[0])
	if previous := history[1:]; previous.Installed() {
		for path := range dataByPath(previous[0]) {
			delete(created, path)
		}
	}
	return created
}

func dataByPath(revision *release.Release) map[string]map[string]string {
	objects, _ := manifests.Parse(revision.Manifest) // one that does not parse is never stored
	found := map[string]map[string]string{}
	for _, object := range objects {
		if kind := manifests.GroupKind(object); kind == "Secret" || kind == "ConfigMap" {
			path := fmt.Sprintf("/api/v1/namespaces/%s/%ss/%s", cmp.Or(object.GetNamespace(), revision.Namespace), strings.ToLower(kind), object.GetName())
			found[path] = dataOf(object)
		}
	}
	return found
}

// dataOf is an object's data as the server holds it.
func dataOf(object *kube.Object) map[string]string {
	data := map[string]string{}
	for key := range nested.Map(object.Object, "data") {
		data[key] = nested.Get[string](object.Object, "data", key)
	}
	for key := range nested.Map(object.Object, "stringData") {
		data[key] = base64.StdEncoding.EncodeToString([]byte(nested.Get[string](object.Object, "stringData", key)))
	}
	return data
}

func (h hideOwnObjects) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := h.next.RoundTrip(request)
	created, own := h.created[request.URL.Path]
	if err != nil || !own {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if live, _ := manifests.Parse(string(body)); len(live) == 1 && response.StatusCode == http.StatusOK && maps.Equal(dataOf(live[0]), created) {
		response.StatusCode, body = http.StatusNotFound, nil
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
