package patch

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
)

// Pass applies a List to the parts of one rendering, and notes which patches have matched.
type Pass struct {
	list      List
	namespace string
	matched   []bool
}

// NewPass takes the release's namespace.
func (l List) NewPass(namespace string) *Pass {
	return &Pass{list: l, namespace: namespace, matched: make([]bool, len(l))}
}

var (
	separator       = regexp.MustCompile(`(?m)^---[ \t]*\r?\n`)
	leadingComments = regexp.MustCompile(`^(#.*\n)*`)
)

// Manifest returns a manifest with its objects patched. A document that no patch matches stays as it is, to the byte.
func (p *Pass) Manifest(manifest string) (string, error) {
	if len(p.list) == 0 {
		return manifest, nil
	}
	var out strings.Builder
	for i, document := range separator.Split(manifest, -1) {
		patched, err := p.document(document)
		if err != nil {
			return "", err
		}
		if i > 0 && patched != "" {
			out.WriteString("---\n")
		}
		out.WriteString(patched)
	}
	return out.String(), nil
}

func (p *Pass) document(text string) (string, error) {
	objects, err := manifests.Parse(text)
	if err != nil {
		return "", fmt.Errorf("the manifest is not valid YAML: %w", err)
	}
	touched := false
	for i, patch := range p.list {
		for _, object := range objects {
			if object.Object == nil || !patch.matches(object, p.namespace) {
				continue
			}
			touched, p.matched[i] = true, true
			patched, err := patch.apply(object)
			if err != nil {
				return "", fmt.Errorf("patches item %d does not apply to %s %s: %w", patch.item, object.GetKind(), object.GetName(), err)
			}
			object.Object = patched
		}
	}
	if !touched {
		return text, nil
	}
	return format(leadingComments.FindString(text), objects)
}

// format keeps the comments, which name the template.
func format(comments string, objects []*kube.Object) (string, error) {
	var documents []string
	for _, object := range objects {
		if object.Object == nil {
			continue
		}
		data, err := yaml.Marshal(object.Object)
		if err != nil {
			return "", err
		}
		documents = append(documents, comments+string(data))
	}
	return strings.Join(documents, "---\n"), nil
}

// Hooks returns the hooks patched. Helm keeps them from a post-renderer.
func (p *Pass) Hooks(hooks []*release.Hook) (patched []*release.Hook, err error) {
	for _, hook := range hooks {
		text, err := p.Manifest(hook.Manifest)
		if err != nil {
			return nil, err
		} else if text == hook.Manifest {
			patched = append(patched, hook)
			continue
		}
		// A patch may have changed the annotations that say when it runs.
		anew, others, err := releaseutil.SortManifests(map[string]string{hook.Path: text}, nil, releaseutil.InstallOrder)
		if err != nil {
			return nil, err
		} else if len(others) > 0 {
			return nil, fmt.Errorf("patches cannot make an ordinary object of the hook %s %s; keep its annotation %s", hook.Kind, hook.Name, release.HookAnnotation)
		}
		patched = append(patched, anew...)
	}
	return patched, nil
}

// Finish patches the hooks of a revision whose manifest has passed, and fails if a patch has matched nothing.
func (p *Pass) Finish(revision *release.Release) (err error) {
	if revision.Hooks, err = p.Hooks(revision.Hooks); err != nil {
		return err
	}
	for i, patch := range p.list {
		if !p.matched[i] {
			return fmt.Errorf("patches item %d matches no object of the chart; compare its target with what helm_template renders", patch.item)
		}
	}
	return nil
}

// Before returns a post-renderer that patches the manifest, and then calls next unless that is nil.
func (p *Pass) Before(next postrender.PostRenderer) postrender.PostRenderer {
	if len(p.list) == 0 {
		return next
	}
	return postRenderer{p, next}
}

type postRenderer struct {
	pass *Pass
	next postrender.PostRenderer
}

func (p postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	patched, err := p.pass.Manifest(rendered.String())
	if err != nil || p.next == nil {
		return bytes.NewBufferString(patched), err
	}
	return p.next.Run(bytes.NewBufferString(patched))
}
