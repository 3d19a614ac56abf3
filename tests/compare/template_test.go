package compare_test

import (
	"math/rand/v2"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type object = map[string]any

type shape int

const (
	scalar shape = iota
	dictionary
	list
	choice
)

type presence int

const (
	present presence = iota
	absent
	null
)

// node is a part of a template of testdata/kinds.yml, together with what the current definition has of it.
type node struct {
	shape shape
	// field is empty unless the node is a dictionary's.
	field             string
	value             any
	children          []*node
	optional, repeats bool

	presence presence
	chosen   int
}

// newNode reads a template, and draws a first definition from it.
func newNode(source *yaml.Node, random *rand.Rand) *node {
	if source.Kind == yaml.AliasNode {
		return newNode(source.Alias, random)
	}
	n := &node{repeats: source.Tag == "!repeat"}
	switch source.Kind {
	case yaml.MappingNode:
		n.shape = dictionary
		for pair := range slices.Chunk(source.Content, 2) {
			child := newNode(pair[1], random)
			child.field, child.optional = strings.CutPrefix(pair[0].Value, "+")
			n.children = append(n.children, child)
		}
	case yaml.SequenceNode:
		n.shape = list
		if source.Tag == "!any" {
			n.shape, n.chosen = choice, random.IntN(len(source.Content))
		}
		for i, item := range source.Content {
			child := newNode(item, random)
			child.optional = n.shape == list && source.Tag != "!all" && (source.Tag != "!first" || i > 0)
			n.children = append(n.children, child)
		}
	default:
		if err := source.Decode(&n.value); err != nil {
			panic(err)
		}
	}
	for _, child := range n.children {
		switch draw := random.IntN(100); {
		case !child.optional:
		case draw < 3 && child.field != "":
			child.presence = null
		case draw < 35, child.repeats && draw < 75:
			child.presence = absent
		}
	}
	return n
}

func (n *node) clone() *node {
	clone := *n
	clone.children = nil
	for _, child := range n.children {
		clone.children = append(clone.children, child.clone())
	}
	return &clone
}

// render returns the current definition.
func (n *node) render() any {
	switch {
	case n.presence == null:
		return nil
	case n.shape == scalar:
		return n.value
	case n.shape == choice:
		return n.children[n.chosen].render()
	}
	fields, items := object{}, []any{}
	for _, child := range n.children {
		if child.presence != absent {
			value := child.render()
			fields[child.field], items = value, append(items, value)
		}
	}
	if n.shape == list {
		return items
	}
	return fields
}

// reachable returns the nodes that the definition has, and those that one edit could add.
func (n *node) reachable() []*node {
	found := []*node{n}
	for i, child := range n.children {
		if n.presence == present && (n.shape != choice || i == n.chosen) {
			found = append(found, child.reachable()...)
		}
	}
	return found
}

var edits = []struct {
	name  string
	fits  func(n *node) bool
	apply func(n *node, random *rand.Rand)
}{
	{"change", func(n *node) bool { return n.shape == choice && n.presence == present }, func(n *node, random *rand.Rand) {
		n.chosen = (n.chosen + 1 + random.IntN(len(n.children)-1)) % len(n.children)
	}},
	{"add", func(n *node) bool { return n.presence != present && !n.repeats }, setPresence(present)},
	{"remove", func(n *node) bool { return n.optional && n.presence != absent }, setPresence(absent)},
	{"null", func(n *node) bool { return n.optional && n.field != "" && n.presence != null }, setPresence(null)},
	{"repeat", func(n *node) bool { return n.repeats && n.presence == absent }, setPresence(present)},
	{"reorder", func(n *node) bool { return n.shape == list && n.presence == present && len(n.render().([]any)) > 1 }, func(n *node, _ *rand.Rand) {
		first := slices.IndexFunc(n.children, func(child *node) bool { return child.presence == present })
		n.children = slices.Concat(n.children[first+1:], n.children[:first+1])
	}},
}

func setPresence(p presence) func(*node, *rand.Rand) {
	return func(n *node, _ *rand.Rand) { n.presence = p }
}

// edit makes one random edit, and returns the name of its sort.
func (n *node) edit(random *rand.Rand) string {
	for {
		edit := edits[random.IntN(len(edits))]
		fitting := slices.DeleteFunc(n.reachable(), func(n *node) bool { return !edit.fits(n) })
		if len(fitting) > 0 {
			edit.apply(fitting[random.IntN(len(fitting))], random)
			return edit.name
		}
	}
}
