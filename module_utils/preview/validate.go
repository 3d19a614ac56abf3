package preview

import (
	"bytes"
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
)

// validate sends a merged object to the server as a dry run, and returns what that makes of it.
// It returns neither object nor error if the server cannot say.
func (o *operation) validate(isNew bool, current, merged *object) (*object, error) {
	query := url.Values{}
	maps.Copy(query, o.Query)
	query.Del("force")
	body := &object{Object: nested.Without(merged.Object, "metadata", "managedFields")}
	if isNew {
		return o.validateNew(query, current, body)
	}
	data, err := o.fetch()
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	live, _ := decode(data)
	if err != nil || live.GetUID() != merged.GetUID() {
		return nil, err
	}
	// The verb is the request's own, which the user has the right to.
	request := Request{Method: o.Method, Path: o.path(), Query: query}
	if o.Method == http.MethodPut {
		setIdentity(body, live)
		request.Body = encode(body.Object)
	} else {
		request.ContentType, request.Body = string(types.JSONPatchType), encode(slices.Concat(
			replacements("/", live.Object, body.Object, "metadata", "status"),
			replacements("/metadata/", nested.Map(live.Object, "metadata"), nested.Map(body.Object, "metadata"), append(serverMetadata, "managedFields")...),
		))
	}
	if data, err = o.send(o.ctx, request); err != nil {
		return nil, err
	}
	return decode(data)
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// replacements is the JSON patch that turns one dictionary into another, field by field.
func replacements(prefix string, from, to map[string]any, except ...string) (operations []map[string]any) {
	for field := range from {
		if _, stays := to[field]; !stays && !slices.Contains(except, field) {
			// Someone else may remove the field first, and a patch fails that removes a missing one.
			path := prefix + pointerEscapes.Replace(field)
			operations = append(operations, map[string]any{"op": "add", "path": path, "value": 0}, map[string]any{"op": "remove", "path": path})
		}
	}
	for field, value := range to {
		if !slices.Contains(except, field) {
			operations = append(operations, map[string]any{"op": "add", "path": prefix + pointerEscapes.Replace(field), "value": value})
		}
	}
	return operations
}

// maxStandInPrefix leaves room for a suffix in the shortest limit on a name, which is a CronJob's 52.
const maxStandInPrefix = 40

// heldByPredecessor matches the refusals of a create that end with the object in its way.
var heldByPredecessor = regexp.MustCompile(`already allocated|exceeded quota`)

// validateNew is for an object that the real cluster lacks, though it may have an earlier one of that name.
func (o *operation) validateNew(query url.Values, current, body *object) (*object, error) {
	for _, field := range serverMetadata {
		body.Object = nested.Without(body.Object, "metadata", field)
	}
	assigned := o.withoutAssigned(body, current)
	create := func(body map[string]any) ([]byte, error) {
		return o.send(o.ctx, Request{Method: http.MethodPost, Path: o.collection().path(), Query: query, Body: encode(body)})
	}
	data, err := create(body.Object)
	// The server validates and admits an object before it notices that the name is taken. Under another name it shows the defaults.
	if apierrors.IsAlreadyExists(err) {
		standIn := o.Name[:min(len(o.Name), maxStandInPrefix)] + strings.ToLower(rand.Text()[:10])
		if data, err = create(nested.With(body.Object, standIn, "metadata", "name")); err != nil {
			return nil, nil //nolint:nilerr // the refusal is of the stand-in
		}
		data = bytes.ReplaceAll(data, []byte(standIn), []byte(o.Name))
	}
	if err != nil && heldByPredecessor.MatchString(err.Error()) {
		if predecessor, _ := o.live(); predecessor != nil {
			return nil, nil
		}
	}
	if err != nil {
		return nil, err
	}
	after, err := decode(data)
	for _, path := range assigned {
		copyField(after, current, path...)
	}
	return after, err
}

// withoutAssigned makes an object fit to be created again, although the server assigned some of its fields the first time.
// It returns their paths.
func (o *operation) withoutAssigned(body, current *object) (paths [][]string) {
	if current == nil {
		return nil
	}
	spec := nested.Map(body.Object, "spec")
	switch address := nested.Get[string](current.Object, "spec", "clusterIP"); {
	case o.resource == jobs && spec["selector"] != nil:
		body.Object = nested.With(body.Object, true, "spec", "manualSelector")
		return [][]string{{"spec", "manualSelector"}}
	case o.resource == services && address != "None" && spec["type"] != "ExternalName" && (spec["clusterIP"] == nil || spec["clusterIP"] == address):
		body.Object = nested.Without(nested.Without(body.Object, "spec", "clusterIP"), "spec", "clusterIPs")
		return [][]string{{"spec", "clusterIP"}, {"spec", "clusterIPs"}}
	}
	return nil
}
