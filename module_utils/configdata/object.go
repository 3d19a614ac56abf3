package configdata

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"unicode/utf8"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/review"
)

// Target is kube.ConfigMaps or kube.Secrets, with what only a Secret has.
type Target struct {
	kube.Resource
	// Type is empty to leave it as it is.
	Type string
	// Generate are the keys that get Length random characters while they have no value.
	Generate []string
	Length   int
}

// tokenKeys are what Kubernetes puts in a Secret of tokenType. Removing them would revoke the token.
var tokenKeys = []string{"token", "ca.crt", "namespace"}

const tokenType = "kubernetes.io/service-account-token"

// desired is what a task asks for.
type desired struct {
	Target
	name                string
	content             map[string]string
	labels, annotations map[string]any
	exclusive           bool
	check               *review.Check
}

// object returns the definition that takes the place of live, which is nil for a missing object.
func (d desired) object(live map[string]any) map[string]any {
	data, binary, stored := map[string]any{}, map[string]any{}, nested.Map(live, "data")
	if live["type"] == tokenType {
		for _, key := range tokenKeys {
			if stored[key] != nil {
				data[key] = stored[key]
			}
		}
	}
	for _, key := range d.Generate {
		if data[key] = stored[key]; nested.Get[string](stored, key) == "" {
			value := randomText(d.Length)
			d.check.Generated(value)
			data[key] = encode(value)
		}
	}
	for key, value := range d.content {
		switch {
		case d.Is("", "Secret"):
			data[key] = encode(value)
		case utf8.ValidString(value):
			data[key] = value
		default:
			binary[key] = encode(value)
		}
	}
	metadata := map[string]any{"name": d.name}
	object := map[string]any{"apiVersion": "v1", "kind": d.Kind, "metadata": metadata}
	setUnlessEmpty(metadata, "labels", withoutNulls(d.labels))
	setUnlessEmpty(metadata, "annotations", withoutNulls(d.annotations))
	setUnlessEmpty(object, "data", data)
	setUnlessEmpty(object, "binaryData", binary)
	if d.Type != "" {
		object["type"] = d.Type
	}
	return object
}

// dataFields hold the keys. No key may be in both.
var dataFields = []string{"data", "binaryData"}

func hasKey(object map[string]any, key string) bool {
	return nested.Map(object, "data")[key] != nil || nested.Map(object, "binaryData")[key] != nil
}

// patch returns the merge patch that gives live the keys of object, and removes the task's old ones. It is empty if live is right.
func (d desired) patch(object, live map[string]any) map[string]any {
	patch, metadata, managers := map[string]any{}, map[string]any{}, managersOf(live, object)
	// theirs has the keys that stay although the task does not give them.
	theirs := map[string]bool{}
	for _, field := range dataFields {
		wanted := map[string]any{}
		for key := range nested.Map(live, field) {
			if d.exclusive || hasKey(object, key) || managers.ownAlone(field, key) {
				wanted[key] = nil
			} else {
				theirs[key] = true
			}
		}
		maps.Copy(wanted, nested.Map(object, field))
		setUnlessEmpty(patch, field, differing(wanted, nested.Map(live, field)))
	}
	annotations := map[string]any{}
	if applied := nested.Get[string](live, "metadata", "annotations", diff.LastApplied); applied != "" {
		annotations[diff.LastApplied] = withoutReplacedValues(applied, object, theirs)
	}
	maps.Copy(annotations, d.annotations)
	setUnlessEmpty(metadata, "labels", differing(d.labels, nested.Map(live, "metadata", "labels")))
	setUnlessEmpty(metadata, "annotations", differing(annotations, nested.Map(live, "metadata", "annotations")))
	if d.Type != "" && d.Type != live["type"] {
		patch["type"] = d.Type
	}
	if len(patch)+len(metadata) > 0 && managers.rewritten {
		metadata["managedFields"] = managers.entries
	}
	setUnlessEmpty(patch, "metadata", metadata)
	return patch
}

// withoutReplacedValues returns kubectl's last-applied annotation without the values that the Secret or ConfigMap
// no longer has. The rest stays, since the next apply needs it. Nil removes one that cannot be read.
func withoutReplacedValues(annotation string, object map[string]any, theirs map[string]bool) any {
	var applied map[string]any
	if json.Unmarshal([]byte(annotation), &applied) != nil {
		return nil
	}
	replaced := false
	for _, field := range []string{"data", "binaryData", "stringData"} {
		for key, value := range nested.Map(applied, field) {
			stored, current := nested.Get[string](value), nested.Get[string](object, field, key)
			if field == "stringData" {
				stored, current = encode(stored), nested.Get[string](object, "data", key)
			}
			if stored != current && !theirs[key] {
				delete(nested.Map(applied, field), key)
				replaced = true
			}
		}
		// An apply that omits a field which the annotation has removes it whole, with the keys of others.
		if len(nested.Map(applied, field)) == 0 {
			delete(applied, field)
		}
	}
	if !replaced {
		return annotation
	}
	text, _ := json.Marshal(applied) // it was just decoded
	return string(text)
}

// differing takes dictionaries of text and nulls.
func differing(wanted, live map[string]any) map[string]any {
	out := maps.Clone(wanted)
	maps.DeleteFunc(out, func(key string, value any) bool { return value == live[key] })
	return out
}

func withoutNulls(values map[string]any) map[string]any { return differing(values, nil) }

func setUnlessEmpty(parent map[string]any, field string, value map[string]any) {
	if len(value) > 0 {
		parent[field] = value
	}
}

func encode(value string) string { return base64.StdEncoding.EncodeToString([]byte(value)) }

// randomText has only letters and digits, which need no escaping in a URL, a shell or SQL.
func randomText(length int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	out := make([]byte, 0, length)
	for len(out) < length {
		var random [1]byte
		_, _ = rand.Read(random[:]) // it never fails
		// Passing over the two values beyond the alphabet keeps each character equally likely.
		if i := int(random[0] % 64); i < len(alphabet) {
			out = append(out, alphabet[i])
		}
	}
	return string(out)
}
