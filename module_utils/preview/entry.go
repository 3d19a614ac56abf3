package preview

import (
	"encoding/json"
	"maps"

	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// entry is what dry runs have made of one object. It does not change once it is put. Its exported fields reach every host.
type entry struct {
	name
	Kind string `json:",omitempty"`
	// Labels are, of a deleted object, those that it had.
	Labels map[string]string `json:",omitempty"`
	// Void stands for no entry, and replaces an earlier one.
	Void    bool `json:",omitempty"`
	Deleted bool `json:",omitempty"`
	// New says that the real cluster lacks the object. It may have another of that name, which was deleted.
	New bool `json:",omitempty"`
	// Unvalidated says that the server has not seen the object as it is here.
	Unvalidated bool `json:",omitempty"`
	// Finalizer is one that holds a deleted object until its controller has acted.
	Finalizer string `json:",omitempty"`
	// Life counts how often a namespace or a kind has been created or deleted, and HolderLives are those counts
	// for the ones that held an object when it was written. The object ends with either.
	Life        int    `json:",omitempty"`
	HolderLives [2]int `json:",omitzero"`
	// Redefined says of a kind that its CRD's spec is not the real one, and LiveVersions which versions the real one serves.
	Redefined    bool     `json:",omitempty"`
	LiveVersions []string `json:",omitempty"`

	// content is the object as JSON, unless it is deleted or withheld from this host.
	content  []byte
	withheld bool
	// returns says of a deleted object that its controller will replace it.
	returns bool
	// warning says why this task's write was not validated, if the user should know.
	warning string
}

// These are no kinds of the API. An entry of kinds has a CRD's group as its namespace, its plural as its name, and the CRD without its
// schemas as content. An entry of deletedOwners has the UID of an object whose dependents the garbage collector would delete.
var (
	kinds         = resource{Plural: "(kinds)"}
	deletedOwners = resource{Plural: "(deleted owners)"}
)

func (e *entry) exists() bool { return e != nil && !e.Deleted }

func (e *entry) life() int {
	if e == nil {
		return 0
	}
	return e.Life
}

// object returns a private copy, or nil.
func (e *entry) object() *object {
	o, _ := decode(e.content) // encode has made it
	return o
}

func decode(data []byte) (*object, error) {
	if data == nil {
		return nil, nil
	}
	o := &object{}
	return o, utiljson.Unmarshal(data, &o.Object)
}

// encode takes what was decoded from JSON, which cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// entry returns nil if no dry run has written the object.
func (c *Cluster) entry(kind resource, n name) *entry {
	c.mu.Lock()
	found := c.entries[kind][n]
	c.mu.Unlock()
	switch {
	case found != nil:
	case c.parent != nil:
		return c.parent.entry(kind, n)
	case c.notes != nil && kind == deletedOwners:
		found = c.notes.recall(kind)[n] // each pod of a list has an owner to ask about
	case c.notes != nil:
		found = c.notes.recall(kind, n.Namespace, n.Name)[n]
	}
	if found != nil && found.Void {
		return nil
	}
	return found
}

// entriesIn returns those of a namespace, or of all.
func (c *Cluster) entriesIn(kind resource, namespace string) map[name]*entry {
	found := map[name]*entry{}
	switch {
	case c.parent != nil:
		found = c.parent.entriesIn(kind, namespace)
	case c.notes != nil && namespace == "":
		maps.Copy(found, c.notes.recall(kind))
	case c.notes != nil:
		maps.Copy(found, c.notes.recall(kind, namespace))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for n, e := range c.entries[kind] {
		if namespace == "" || n.Namespace == namespace {
			found[n] = e
		}
	}
	maps.DeleteFunc(found, func(_ name, e *entry) bool { return e.Void })
	return found
}

func (c *Cluster) put(kind resource, e *entry) {
	c.mu.Lock()
	if c.entries[kind] == nil {
		c.entries[kind] = map[name]*entry{}
	}
	c.entries[kind][e.name] = e
	c.mu.Unlock()
	if c.notes != nil {
		c.notes.add(kind, e)
	}
}

func (c *Cluster) anyOwnerIsDeleted() bool {
	c.mu.Lock()
	own := len(c.entries[deletedOwners]) > 0
	c.mu.Unlock()
	return own || c.parent != nil && c.parent.anyOwnerIsDeleted() || c.notes != nil && len(c.notes.recall(deletedOwners)) > 0
}

// isOrphan reports whether all of an object's owners have been deleted.
func (c *Cluster) isOrphan(o *object) bool {
	owners := o.GetOwnerReferences()
	for _, owner := range owners {
		if c.entry(deletedOwners, ownerName(owner.UID)) == nil {
			return false
		}
	}
	return len(owners) > 0
}

func ownerName(uid types.UID) name { return name{Name: string(uid)} }
