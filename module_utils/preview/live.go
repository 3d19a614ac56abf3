package preview

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/internal/nested"
)

// liveReads keeps the real cluster's answers to a task, so that a write need not read its object again.
type liveReads struct {
	mu sync.Mutex
	// objects has nil for one that is missing.
	objects map[address][]byte
	// lists are by kind and version. They are taken apart only if the task writes that kind.
	lists map[address][][]byte
}

func newLiveReads() *liveReads {
	return &liveReads{objects: map[address][]byte{}, lists: map[address][][]byte{}}
}

func (r *liveReads) addObject(at address, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unpackLists(at)
	r.objects[at] = data
}

func (r *liveReads) addList(at address, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at.name = name{}
	r.lists[at] = append(r.lists[at], data)
}

func (r *liveReads) object(at address) (data []byte, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unpackLists(at)
	data, known = r.objects[at]
	return data, known
}

func (r *liveReads) unpackLists(at address) {
	at.name = name{}
	for _, data := range r.lists[at] {
		var list struct {
			Kind  string
			Items []json.RawMessage
		}
		_ = json.Unmarshal(data, &list) // whoever asked for it has met the error
		for _, data := range list.Items {
			if item, err := decode(data); err == nil {
				// The items of a built-in kind do not name it.
				item.SetKind(cmp.Or(item.GetKind(), strings.TrimSuffix(list.Kind, "List")))
				item.SetAPIVersion(at.apiVersion())
				r.objects[address{resource: at.resource, name: nameOf(item), version: at.version}] = encode(item.Object)
			}
		}
	}
	delete(r.lists, at)
}

// whole is the address of the object itself.
func (o *operation) whole() address {
	return address{resource: o.resource, name: o.name, version: o.version}
}

// livePath is where the real cluster has the object or collection, which is at another version if its CRD would only now serve this one.
func (o *operation) livePath() string {
	at := o.address
	if o.kind != nil && len(o.kind.LiveVersions) > 0 && !slices.Contains(o.kind.LiveVersions, at.version) {
		at.version = o.kind.LiveVersions[0]
	}
	return at.path()
}

// fetch reads the object from the real cluster.
func (o *operation) fetch() ([]byte, error) {
	data, err := o.send(o.ctx, Request{Method: http.MethodGet, Path: o.livePath()})
	if err == nil && o.livePath() != o.path() {
		if read, _ := decode(data); read != nil {
			data = encode(nested.With(read.Object, o.apiVersion(), "apiVersion"))
		}
	}
	if err == nil || apierrors.IsNotFound(err) {
		o.read.addObject(o.whole(), data)
	}
	return data, err
}

// live returns the real object, as the task last read it if it has, or nil if it is missing.
func (o *operation) live() (_ *object, err error) {
	data, known := o.read.object(o.whole())
	if !known {
		if data, err = o.fetch(); apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return decode(data)
}
