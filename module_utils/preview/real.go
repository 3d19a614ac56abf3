package preview

import "k8s.io/apimachinery/pkg/labels"

// This file is for a task with check_mode: false in a --check run. It works on the real cluster, where in the real run it would
// meet what the tasks before it have written.

// CheckReal makes the preview incomplete if earlier tasks have written the object at a path, or in that collection one that the
// label selector matches. It is for a task whose writes depend on those, whether or not it finds anything to do.
func CheckReal(options Options, path, selector string) {
	if !options.Task.InPreview() {
		return
	}
	at, _ := parse(path)
	c := ForTask(options)
	switch holders := c.holdersOf(at.resource, at.Namespace); {
	case holders.namespace.life() > 0:
		c.doubtReal(namespaces, name{Name: at.Namespace})
	case holders.kind.life() > 0:
		c.doubtReal(crds, name{Name: at.groupResource().String()})
	case at.Name == "":
		selected, err := labels.Parse(selector)
		for n, e := range c.entriesIn(at.resource, at.Namespace) {
			if err == nil && selected.Matches(labels.Set(e.Labels)) {
				c.doubtReal(at.resource, n)
			}
		}
	case c.entry(at.resource, at.name) != nil:
		c.doubtReal(at.resource, at.name)
	}
}

// Overtake takes a real write. Later tasks then see the object as it really is.
func Overtake(options Options, request Request, answer []byte) {
	at, _ := parse(request.Path)
	if !options.Task.InPreview() || at.Plural == "" || IsReview(request.Path) || at.subresource == "token" {
		return
	}
	if written, _ := decode(answer); at.Name == "" && written != nil {
		at.Name = written.GetName()
	}
	c := ForTask(options)
	if c.entry(at.resource, at.name) == nil {
		return
	}
	c.doubtReal(at.resource, at.name)
	c.put(at.resource, &entry{name: at.name, Void: true})
	if at.resource == crds {
		c.put(kinds, &entry{name: kindName(at.Name), Void: true})
	}
}

func (c *Cluster) doubtReal(kind resource, n name) {
	c.doubt("An earlier task would have written or deleted %s %s, which this task sees as it really is. Check mode cannot tell what becomes of it; put this task first.", kind.Plural, n)
}
