// Package configstamp makes a workload's pods roll when a ConfigMap or Secret that they use changes. It puts a digest of those in
// the pod template, as an annotation.
//
// The stamp is stored in users' clusters. Any change to how this file computes it would restart all their pods.
package configstamp

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// Annotation holds the stamp, in the pod template.
const Annotation = "kubego.core/config"

// KeyName is the Secret, one in each namespace, whose entry keyEntry keys the digest of any workload that uses a Secret. A plain digest
// would let whoever may read the workload try guesses. A Secret's UID would not do as the key: dashboards show it, and a restore changes it.
const KeyName = "kubego-config-key"

const (
	keyEntry = "key"
	keyType  = "kubego.core/config-key"
)

// source is a ConfigMap or Secret that a pod uses.
type source struct {
	kind, name string
	optional   bool
}

// sourcesOf returns those of a workload's pod template, each once, by kind and name.
func sourcesOf(workload map[string]any) (sources []source) {
	add := func(kind string, reference map[string]any, nameField string) {
		// Kubernetes fills the root certificate's ConfigMap some time after a namespace appears, and pods reload it.
		if name := nested.Get[string](reference, nameField); name != "" && (kind != "ConfigMap" || name != "kube-root-ca.crt") {
			sources = append(sources, source{kind, name, reference["optional"] == true})
		}
	}
	pod := nested.Map(workload, "spec", "template", "spec")
	for _, volume := range nested.Maps(pod, "volumes") {
		add("ConfigMap", nested.Map(volume, "configMap"), "name")
		add("Secret", nested.Map(volume, "secret"), "secretName")
		for _, projected := range nested.Maps(volume, "projected", "sources") {
			add("ConfigMap", nested.Map(projected, "configMap"), "name")
			add("Secret", nested.Map(projected, "secret"), "name")
		}
	}
	for _, container := range slices.Concat(nested.Maps(pod, "initContainers"), nested.Maps(pod, "containers")) {
		for _, from := range nested.Maps(container, "envFrom") {
			add("ConfigMap", nested.Map(from, "configMapRef"), "name")
			add("Secret", nested.Map(from, "secretRef"), "name")
		}
		for _, variable := range nested.Maps(container, "env") {
			add("ConfigMap", nested.Map(variable, "valueFrom", "configMapKeyRef"), "name")
			add("Secret", nested.Map(variable, "valueFrom", "secretKeyRef"), "name")
		}
	}
	var distinct []source
	for _, s := range slices.SortedFunc(slices.Values(sources), func(a, b source) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) }) {
		if last := len(distinct) - 1; last >= 0 && distinct[last].kind == s.kind && distinct[last].name == s.name {
			distinct[last].optional = distinct[last].optional && s.optional
		} else {
			distinct = append(distinct, s)
		}
	}
	return distinct
}

// digest is the first 16 bytes, in hex, of an HMAC-SHA-256. Its message has five netstrings for each entry of each source, in order: the
// kind, the name, the field, the key, and the value as the server spells it. Objects has nil for a missing source, which adds nothing.
// The key is empty for a workload that uses no Secret.
func digest(key []byte, sources []source, objects []*kube.Object) string {
	mac := hmac.New(sha256.New, key)
	for i, s := range sources {
		if objects[i] == nil {
			continue
		}
		for _, field := range []string{"data", "binaryData"} {
			entries := nested.Map(objects[i].Object, field)
			for _, entry := range slices.Sorted(maps.Keys(entries)) {
				for _, part := range []string{s.kind, s.name, field, entry, nested.Get[string](entries, entry)} {
					_, _ = fmt.Fprintf(mac, "%d:%s,", len(part), part) // a hash takes any write
				}
			}
		}
	}
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
