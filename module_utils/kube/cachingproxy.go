package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
)

// uncachedSelector matches every object. The Ansible Operator's cache takes only key=value, and so passes the list on.
const uncachedSelector = "!kubego.core/no-such-label"

// readPath splits the path of a collection or an object into the API version's path, the collection and the name.
var readPath = regexp.MustCompile(`^(/api/[^/]+|/apis/[^/]+/[^/]+)((?:/namespaces/[^/]+)??/[^/]+)(?:/([^/]+)(?:/status)?)?$`)

func isCached(response *http.Response) bool {
	return response.StatusCode == http.StatusOK && response.Header.Get("X-Cache") == "HIT"
}

// sendUncached asks again, in a form that reaches the API server, if the Ansible Operator's proxy answers a read from
// its cache. The cache lags, so it would show an object that the last task deleted, and spare the write that is due.
//
// The first form is always tried: the operator learns from it which kinds to watch. A cached answer also
// shows that the user may list and watch the kind, which the second form needs.
func (c *Client) sendUncached(ctx context.Context, request Request) (*http.Response, error) {
	response, err := c.sendAuthorized(ctx, request)
	if err != nil || request.Method != http.MethodGet || !isCached(response) {
		return response, err
	}
	parts := readPath.FindStringSubmatch(request.Path)
	if parts == nil {
		return response, nil
	}
	_ = response.Body.Close()
	version, collection := parts[1], parts[2]
	name, _ := url.PathUnescape(parts[3])

	query := url.Values{}
	maps.Copy(query, request.Query)
	query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+","+uncachedSelector, ","))
	request.Path, request.Query = version+collection, query
	if name != "" {
		query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", name).String())
	} else if query.Has("watch") {
		// The proxy takes a watch on one name for a read of that object, except under this older path.
		request.Path = version + "/watch" + collection
	}
	switch response, err = c.sendAuthorized(ctx, request); {
	case err != nil || response.StatusCode != http.StatusOK:
		return response, err
	case name != "":
		return response, unwrapObject(response, collection[strings.LastIndex(collection, "/")+1:], name)
	case isCached(response):
		c.Warn("A proxy answers %s only from its cache, so the list may be out of date.", request.Path)
	}
	return response, nil
}

// unwrapObject turns the answer to a list of one name into the answer to a read of that object.
func unwrapObject(response *http.Response, plural, name string) error {
	data, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return err
	}
	if isCached(response) {
		return fmt.Errorf("a proxy answers for %s %q only from its cache, which may be out of date; turn that cache off", plural, name)
	}
	var list map[string]any
	_ = utiljson.Unmarshal(data, &list)
	kind, isList := strings.CutSuffix(nested.Get[string](list, "kind"), "List")
	if !isList {
		return errNotAList
	}
	missing := apierrors.NewNotFound(schema.GroupResource{Resource: plural}, name).Status()
	missing.Kind = "Status"
	var answer any = missing
	response.StatusCode = http.StatusNotFound
	for _, item := range nested.Maps(list, "items") {
		if nested.Get[string](item, "metadata", "name") == name {
			item["apiVersion"], item["kind"] = list["apiVersion"], kind
			answer, response.StatusCode = item, http.StatusOK
		}
	}
	data, err = json.Marshal(answer)
	response.Body = io.NopCloser(bytes.NewReader(data))
	return err
}

var errNotAList = errors.New("the API server's answer is not a list")
