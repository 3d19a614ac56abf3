package k8s

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/retry"
)

const (
	// servedTimeout bounds the wait for a CRD that a later document needs.
	servedTimeout = time.Minute
	// settleTimeout covers the five seconds by which a cluster with several API servers holds a CRD back.
	settleTimeout = 10 * time.Second
)

// definition is the kind that a CRD declares.
type definition struct {
	kube.Resource
	versions []string
}

// definitionIn returns nil for an object that is not a CRD.
func definitionIn(object *kube.Object) *definition {
	if object.GetKind() != "CustomResourceDefinition" {
		return nil
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, append([]string{"spec"}, path...)...)
		return value
	}
	crd := &definition{Resource: kube.Resource{
		Group: text("group"), Kind: text("names", "kind"), Plural: text("names", "plural"), Namespaced: text("scope") == "Namespaced",
	}}
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "versions")
	versions, _ := found.([]any)
	for _, item := range versions {
		if version, _ := item.(map[string]any); version["served"] == true {
			crd.versions = append(crd.versions, fmt.Sprint(crd.Group, "/", version["name"]))
		}
	}
	return crd
}

func (d *definition) keys() []string {
	return []string{strings.ToLower(d.Kind) + "." + d.Group, d.Plural + "." + d.Group}
}

func (d *definition) declares(object *kube.Object) bool {
	return slices.Contains(d.versions, object.GetAPIVersion()) && slices.Contains(d.keys(), kindKey(object))
}

func (b *batch) freshDefinitionOf(object *kube.Object) *definition {
	if i := slices.IndexFunc(b.definitions, func(d *definition) bool { return d.declares(object) }); i >= 0 {
		return b.definitions[i]
	}
	return nil
}

func (b *batch) awaitServed(ctx context.Context, crd *definition, apiVersion string, timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	for attempt := 0; ; attempt++ {
		_, err := b.client.Find(ctx, apiVersion, crd.Plural)
		if _, unknown := errors.AsType[*kube.UnknownKindError](err); !unknown {
			return err
		}
		if attempt > 0 && time.Now().After(deadline) {
			return fmt.Errorf("CustomResourceDefinition %s.%s is not served after %s; its status.conditions say why", crd.Plural, crd.Group, timeout)
		}
		if err := retry.Sleep(ctx, retry.Backoff(min(attempt, 3))/4); err != nil {
			return err
		}
		b.client.ForgetKinds()
	}
}

// settleDefinitions lets the next task use the CRDs of this one: it starts within milliseconds.
func (b *batch) settleDefinitions(ctx context.Context) {
	deadline := time.Now().Add(settleTimeout)
	for _, crd := range b.definitions {
		if !b.task.CheckMode && len(crd.versions) > 0 && b.awaitServed(ctx, crd, crd.versions[0], time.Until(deadline)) != nil {
			b.task.Warn("CustomResourceDefinition %s.%s is not served yet; its status.conditions say why.", crd.Plural, crd.Group)
		}
	}
	b.definitions = nil
}

// predict answers for a document whose dry run failed only because an earlier document, being a dry
// run too, left no namespace, CRD or service account behind.
func (b *batch) predict(object *kube.Object, crd *definition, refused attempt) attempt {
	var ref kube.Ref
	if _, unknown := errors.AsType[*kube.UnknownKindError](refused.err); unknown && crd != nil {
		resource := crd.Resource
		resource.Version = object.GroupVersionKind().Version
		ref = b.refFor(resource, object)
	} else if len(refused.outcomes) == 1 && refused.outcomes[0].Before == nil && b.lacksOnlyEarlierObject(refused.err) {
		ref = refused.outcomes[0].Ref
	} else {
		return refused
	}
	after, method := object.DeepCopy(), "create"
	after.SetKind(ref.Kind)
	after.SetNamespace(ref.Namespace)
	if b.options.Apply {
		method = "apply"
	}
	return attempt{outcomes: []reconcile.Outcome{{Ref: ref, Method: method, After: after, Changed: true}}}
}

func (b *batch) lacksOnlyEarlierObject(err error) bool {
	if code := kube.StatusCode(err); code != http.StatusNotFound && code != http.StatusForbidden {
		return false
	}
	message := strings.ToLower(err.Error())
	return slices.ContainsFunc(b.created, func(ref kube.Ref) bool {
		kind := strings.ToLower(ref.Kind)
		return strings.Contains(message, kind) &&
			(strings.Contains(message, `"`+ref.Name+`" not found`) || strings.Contains(message, "no "+kind+" with name "+ref.Name+" "))
	})
}
