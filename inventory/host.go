package inventory

import "strings"

// metadata is what every kind has.
type metadata struct {
	Name            string            `json:"name"`
	Namespace       string            `json:"namespace"`
	UID             string            `json:"uid"`
	ResourceVersion string            `json:"resourceVersion"`
	Labels          map[string]string `json:"labels"`
	Annotations     map[string]string `json:"annotations"`
	Owners          []struct {
		Kind       string `json:"kind"`
		Name       string `json:"name"`
		Controller bool   `json:"controller"`
	} `json:"ownerReferences"`
}

type host struct {
	*metadata
	cluster *cluster
	// name is the short one until assemble has made it distinct.
	name       string
	objectType string
	vars       vars
	// groups leaves out those of the cluster and the namespace.
	groups []string
}

// newHost starts a host. prefix goes before the names uid and resource_version.
func (m *metadata) newHost(name, objectType, prefix string) *host {
	annotations := make(vars, len(m.Annotations))
	for key, value := range m.Annotations {
		// Even a harmless-looking one may be base64 that a playbook decodes.
		annotations[key] = unsafeText{value}
	}
	h := &host{metadata: m, name: name, objectType: objectType, vars: vars{
		"object_type": objectType, "object_name": literal(m.Name), "labels": literals(m.Labels), "annotations": annotations,
		prefix + "uid": literal(m.UID), prefix + "resource_version": literal(m.ResourceVersion),
	}}
	h.vars.optional("object_namespace", m.Namespace)
	for key, value := range m.Labels {
		h.addGroup("label", key, value)
	}
	return h
}

// addGroup puts the host in a group. It replaces special characters, because a group's name cannot be marked unsafe.
func (h *host) addGroup(words ...string) {
	h.groups = append(h.groups, strings.Map(func(r rune) rune {
		if isSpecial(r) {
			return '_'
		}
		return r
	}, strings.Join(words, "_")))
}

type vars map[string]any

func (v vars) optional(name, value string) {
	if value != "" {
		v[name] = literal(value)
	}
}

// unsafeText is a string that Ansible never evaluates as a template.
type unsafeText struct {
	Text string `json:"__ansible_unsafe"`
}

// literal marks text so that Ansible never evaluates it, and is nil for empty text. Names and addresses stay unmarked,
// which keeps the output readable.
func literal(text string) any {
	switch {
	case text == "":
		return nil
	case strings.ContainsFunc(text, isSpecial):
		return unsafeText{text}
	}
	return text
}

func literals(texts map[string]string) vars {
	out := make(vars, len(texts))
	for key, text := range texts {
		out[key] = text
		out.optional(key, text)
	}
	return out
}

func isSpecial(r rune) bool {
	alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	return !alphanumeric && !strings.ContainsRune("-._/:@+", r)
}
