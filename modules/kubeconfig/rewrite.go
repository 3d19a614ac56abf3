package kubeconfig

import (
	"maps"
	"reflect"
	"slices"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// rewrite edits a YAML node that means old so that it means wanted, and touches only what differs.
func rewrite(node *yamlnode.Node, old, wanted any) error {
	if reflect.DeepEqual(old, wanted) {
		return nil
	}
	switch is := wanted.(type) {
	case map[string]any:
		// With a merge key, or a key given twice, the pairs do not stand for the fields one to one.
		if was, _ := old.(map[string]any); len(was) > 0 && hasJustKeys(node, was) {
			return rewriteMapping(node, was, is)
		}
	case []any:
		if was, _ := old.([]any); len(was) > 0 && len(was) == len(node.Content) {
			return rewriteList(node, was, is)
		}
	}
	fresh, err := nodeOf(wanted)
	if err != nil {
		return err
	}
	fresh.HeadComment, fresh.FootComment = node.HeadComment, node.FootComment
	// A block has no line of its own to end with a comment.
	if len(fresh.Content) == 0 {
		fresh.LineComment = node.LineComment
	} else if node.LineComment != "" {
		fresh.Content[0].HeadComment = node.LineComment
	}
	*node = *fresh
	return nil
}

func hasJustKeys(mapping *yamlnode.Node, fields map[string]any) bool {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if _, known := fields[pair[0].Value]; !known {
			return false
		}
	}
	return len(mapping.Content) == 2*len(fields)
}

func rewriteMapping(node *yamlnode.Node, old, wanted map[string]any) error {
	var content []*yamlnode.Node
	added := maps.Clone(wanted)
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		if value, stays := wanted[key]; stays {
			if err := rewrite(pair[1], old[key], value); err != nil {
				return err
			}
			content = append(content, pair...)
		}
		delete(added, key)
	}
	fresh, err := nodeOf(added)
	if err == nil {
		node.Content = slices.Concat(content, fresh.Content)
	}
	return err
}

// rewriteList pairs items by name, and encodes the others from scratch.
func rewriteList(node *yamlnode.Node, old, wanted []any) error {
	places := map[string]int{}
	for i, item := range old {
		places[nameOf(item)] = i
	}
	delete(places, "")
	content := make([]*yamlnode.Node, len(wanted))
	for i, item := range wanted {
		var err error
		if place, known := places[nameOf(item)]; known {
			delete(places, nameOf(item))
			content[i], err = node.Content[place], rewrite(node.Content[place], old[place], item)
		} else {
			content[i], err = nodeOf(item)
		}
		if err != nil {
			return err
		}
	}
	node.Content = content
	return nil
}

// nodeOf uses kubectl's encoder, which quotes all that kubectl would misread.
func nodeOf(value any) (*yamlnode.Node, error) {
	var document yamlnode.Node
	data, err := yaml.Marshal(value)
	if err == nil {
		err = yamlnode.Unmarshal(data, &document)
	}
	if err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

// expandAliases gives each alias a copy of its own, so that editing one entry changes no other.
// The parser has already refused a file that would grow out of bounds.
func expandAliases(node *yamlnode.Node) {
	if node.Kind == yamlnode.AliasNode {
		own := *node
		*node = *node.Alias
		node.HeadComment, node.LineComment, node.FootComment = own.HeadComment, own.LineComment, own.FootComment
	}
	node.Anchor, node.Content = "", slices.Clone(node.Content)
	if node.Tag == "!!merge" {
		node.Tag = ""
	}
	for i, child := range node.Content {
		own := *child
		expandAliases(&own)
		node.Content[i] = &own
	}
}
