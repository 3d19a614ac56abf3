package preview

import (
	"encoding/json"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"

	"kubego/module_utils/ansible"
)

// notes passes entries between the tasks of a --check run, and tells the task what its own mean for the plan.
type notes struct {
	task    *ansible.Task
	cluster string
	// recalled has a func() map[name]*entry for each path that was asked for.
	recalled sync.Map
}

func newNotes(task *ansible.Task, server *url.URL) *notes {
	return &notes{task: task, cluster: clusterAt(server)}
}

// clusterAt identifies a cluster by its address. A loopback address means another cluster on each machine.
func clusterAt(server *url.URL) string {
	host, port := strings.ToLower(server.Hostname()), server.Port()
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		machine, _ := os.Hostname()
		host += " on " + machine
	}
	if port == "" && server.Scheme == "https" {
		port = "443"
	}
	return host + ":" + port + strings.TrimRight(server.Path, "/")
}

func (n *notes) path(kind resource, rest ...string) []string {
	return append([]string{"cluster " + n.cluster, kind.groupResource().String()}, rest...)
}

// isPublic reports the kinds whose content every host gets, because all other objects depend on them.
func isPublic(kind resource) bool { return kind == namespaces || kind == kinds }

// isSecret also knows a release's record in a ConfigMap, whose manifest has the release's Secrets.
func isSecret(kind resource, e *entry) bool {
	return kind == secrets || kind == configMaps && e.Labels["owner"] == "helm"
}

// publicPart is what every host gets of an entry.
type publicPart struct {
	entry
	Content json.RawMessage `json:",omitempty"`
}

// recall returns what earlier tasks have left of a kind, of its objects in a namespace, or of one of those. The result is shared.
func (n *notes) recall(kind resource, namespaceAndName ...string) map[name]*entry {
	if !n.task.InPreview() {
		return nil
	}
	path := n.path(kind, namespaceAndName...)
	once, _ := n.recalled.LoadOrStore(strings.Join(path, "\x00"), sync.OnceValue(func() map[name]*entry {
		earlier, err := n.task.Notes(path...)
		if err != nil {
			n.task.SetChangesIncomplete() // the task has been stopped
		}
		found := map[name]*entry{}
		for _, note := range earlier {
			var public publicPart
			_ = json.Unmarshal(note.Public, &public) // add has made it
			public.content, public.withheld = note.Content, note.Withheld
			if public.Content != nil {
				public.content = public.Content
			}
			found[public.name] = &public.entry
		}
		return found
	}))
	return once.(func() map[name]*entry)()
}

func (n *notes) add(kind resource, e *entry) {
	if e.Unvalidated && e.Kind != "" {
		n.task.MarkUnvalidated(map[string]string{"type": "object", "group": kind.Group, "kind": e.Kind, "namespace": e.Namespace, "name": e.Name})
	}
	if e.warning != "" {
		n.task.Warn("%s", e.warning)
	}
	if !n.task.InPreview() {
		return
	}
	public := publicPart{entry: *e}
	note := ansible.Note{Path: n.path(kind, e.Namespace, e.Name), Secret: isSecret(kind, e)}
	switch {
	case e.returns:
		public.entry = entry{name: e.name, Void: true}
	case isPublic(kind):
		public.Content = e.content
	default:
		note.Content = e.content
	}
	note.Public = encode(public)
	n.task.AddNote(note)
}
