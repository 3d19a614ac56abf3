package helm

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"

	"kubego/module_utils/kube"
)

// unborn shows lookup the cluster as it was before a revision made its Secrets and ConfigMaps. Charts
// keep a random password in those, and drew it afresh at each use for as long as there was none to find.
type unborn struct {
	next http.RoundTripper
	// made holds their data by API path. One whose data has changed since is news, and stays in view.
	made map[string]map[string]string
}

// beforeItsObjects returns nil if the newest revision made none.
func (s *session) beforeItsObjects(past history) *rest.Config {
	made := s.dataByPath(past[0].Manifest)
	if previous := past[1:]; previous.installed() {
		for path := range s.dataByPath(previous[0].Manifest) {
			delete(made, path)
		}
	}
	if len(made) == 0 {
		return nil
	}
	config := rest.CopyConfig(s.clients.config)
	config.Transport = unborn{config.Transport, made}
	return config
}

func (s *session) dataByPath(manifest string) map[string]map[string]string {
	objects, _ := parseManifest(manifest) // one that does not parse is never stored
	found := map[string]map[string]string{}
	for _, object := range objects {
		if kind := groupKind(object); kind == "Secret" || kind == "ConfigMap" {
			path := fmt.Sprintf("/api/v1/namespaces/%s/%ss/%s", cmp.Or(object.GetNamespace(), s.namespace), strings.ToLower(kind), object.GetName())
			found[path] = dataOf(object)
		}
	}
	return found
}

// dataOf is an object's data as the server holds it.
func dataOf(object *kube.Object) map[string]string {
	data := map[string]string{}
	for key := range field[map[string]any](object, "data") {
		data[key] = field[string](object, "data", key)
	}
	for key := range field[map[string]any](object, "stringData") {
		data[key] = base64.StdEncoding.EncodeToString([]byte(field[string](object, "stringData", key)))
	}
	return data
}

func (u unborn) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.next.RoundTrip(request)
	made, own := u.made[request.URL.Path]
	if err != nil || !own {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if live, _ := parseManifest(string(body)); len(live) == 1 && response.StatusCode == http.StatusOK && maps.Equal(dataOf(live[0]), made) {
		response.StatusCode, body = http.StatusNotFound, nil
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
