package kube

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/preview"
	"kubego/module_utils/review"
)

// writeTarget is what a request writes, as its path and body tell.
type writeTarget struct {
	review.Subject
	subresource string
	// objectPath is where to read what the request's answer is compared with.
	objectPath string
}

// objectParts are the subresources that take and return the whole object.
var objectParts = []string{"", "status", "approval", "resize", "ephemeralcontainers", "finalize"}

// targetOf is false for a request whose effect cannot be told, such as one to a proxy or to a whole collection.
func (c *Client) targetOf(request Request) (t writeTarget, known bool) {
	words := strings.Split(strings.TrimPrefix(request.Path, "/"), "/")
	switch {
	case words[0] == "api" && len(words) > 2:
		words = words[2:]
	case words[0] == "apis" && len(words) > 3:
		t.Group, words = words[1], words[3:]
	default:
		return t, false
	}
	if words[0] == "namespaces" && len(words) > 2 && !slices.Contains(objectParts, words[2]) {
		t.Namespace, words = words[1], words[2:]
	}
	words = append(words, "", "")
	name, err := url.PathUnescape(words[1])
	t.Cluster, t.Resource, t.Name, t.subresource, t.objectPath = c.Cluster(), words[0], name, words[2], request.Path
	if err != nil || len(words) > 5 || t.subresource == "proxy" {
		return t, false
	}
	if t.subresource != "" && (slices.Contains(objectParts, t.subresource) || t.subresource == "eviction") {
		t.objectPath = strings.TrimSuffix(request.Path, "/"+t.subresource)
	} else if t.isAction() {
		t.Resource += "/" + t.subresource
	}
	if request.Method == http.MethodDelete {
		return t, t.Name != ""
	}
	if request.ContentType == string(types.JSONPatchType) {
		return t, t.Name != ""
	}
	body := decodeObject(request.Body)
	if request.Method == http.MethodPost && t.Name == "" {
		if t.Name = nested.Get[string](body, "metadata", "name"); t.Name != "" {
			t.objectPath += "/" + url.PathEscape(t.Name)
		}
	}
	return t, body != nil && (t.Name != "" || request.Method == http.MethodPost)
}

// isAction reports a subresource that is no view of its object, such as a pod's eviction.
func (t writeTarget) isAction() bool {
	return t.subresource != "scale" && !slices.Contains(objectParts, t.subresource)
}

// storesNothing reports a request that only asks: for a token, or whether something is allowed.
func (t writeTarget) storesNothing(request Request) bool {
	return t.Group == "" && t.Resource == "serviceaccounts/token" || preview.IsReview(request.Path)
}

func (t writeTarget) deletes(request Request) bool {
	return request.Method == http.MethodDelete || t.Group == "" && t.Resource == "pods" && t.subresource == "eviction"
}

func (t writeTarget) title(request Request) string {
	return cmp.Or(request.About, t.Resource+" "+strings.TrimPrefix(t.Namespace+"/"+t.Name, "/"))
}

// deleteChoices returns the options of a delete or an eviction that decide what goes with the object, and how soon.
func deleteChoices(body []byte) map[string]any {
	options, choices := decodeObject(body), map[string]any{}
	// A delete would go past the disruption budgets.
	if options["kind"] == "Eviction" {
		choices["eviction"] = true
	}
	if inner := nested.Map(options, "deleteOptions"); inner != nil {
		options = inner
	}
	if options["propagationPolicy"] == string(metav1.DeletePropagationOrphan) || options["orphanDependents"] == true {
		choices["orphanDependents"] = true
	}
	choices["gracePeriodSeconds"] = options["gracePeriodSeconds"]
	return choices
}

// sentFields returns the fields that an update or a patch sets. In doubt that is all of the answer's.
func sentFields(request Request, before, after map[string]any) map[string]any {
	body := request.Body
	if request.ContentType == string(types.JSONPatchType) {
		patch, err := jsonpatch.DecodePatch(body)
		if err == nil {
			body, err = patch.Apply(encode(before))
		}
		if err != nil {
			return after
		}
	}
	return decodeObject(body)
}

// decodeObject returns nil for anything but a JSON object.
func decodeObject(data []byte) (object map[string]any) {
	if utiljson.Unmarshal(data, &object) != nil {
		return nil
	}
	return object
}

func encode(object map[string]any) []byte {
	data, _ := json.Marshal(object) // it was decoded from JSON
	return data
}
