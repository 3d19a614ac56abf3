package k8sdrain

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// maxNamed bounds the pods in one message.
const maxNamed = 20

var daemonSets = kube.Resource{Group: "apps", Version: "v1", Kind: "DaemonSet", Plural: "daemonsets", Namespaced: true}

// pod has the fields that a drain reads, and the progress of its removal.
type pod struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Volumes []volume `json:"volumes"`
	} `json:"spec"`
	Status struct {
		Phase string `json:"phase"`
	} `json:"status"`

	// removed says that this task evicted or deleted it, and terminating that anyone did.
	removed, terminating bool
	// lastError is the answer to the latest try, and serverErrors counts transient failures in a row.
	lastError    error
	serverErrors int
}

type volume struct {
	EmptyDir *struct{} `json:"emptyDir"`
}

func (p *pod) String() string { return p.Namespace + "/" + p.Name }

func (p *pod) ref() kube.Ref { return kube.Pods.Ref(p.Namespace, p.Name) }

// filter is a class of pod that a drain removes or leaves only if an option allows it. Playbooks match on its messages.
type filter struct {
	refusal, warning string
	allowed          bool
	pods             []*pod
}

// podsToRemove lists the node's pods, and fails if one needs an option that is not set.
func (d *drain) podsToRemove(ctx context.Context) ([]*pod, error) {
	onNode := fields.OneTermEqualSelector("spec.nodeName", d.Name).String()
	d.client.CheckForeseen(kube.Pods.Ref("", ""), d.PodSelectors)
	all, _, err := kube.ListAs[*pod](ctx, d.client, kube.Pods.Ref("", ""), kube.Selector{Labels: d.PodSelectors, Fields: []string{onNode}})
	if err != nil {
		return nil, fmt.Errorf("cannot list the pods of node %s: %w", d.Name, err)
	}
	pods, warnings, err := d.DeleteOptions.filterPods(all, func(namespace string, owner *metav1.OwnerReference) (bool, error) {
		return d.daemonSetExists(ctx, namespace, owner)
	})
	for _, warning := range warnings {
		d.task.Warn("%s", warning)
	}
	return pods, err
}

// filterPods applies kubectl's rules, and returns the pods to remove.
func (o deleteOptions) filterPods(all []*pod, daemonSetExists func(namespace string, owner *metav1.OwnerReference) (bool, error)) (pods []*pod, warnings []string, err error) {
	const noController = "Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet"
	unmanaged := &filter{"cannot delete " + noController + " (use option force set to yes)", "Deleting " + noController, o.Force, nil}
	local := &filter{"cannot delete Pods with local storage (use option delete_emptydir_data set to yes)", "Deleting Pods with local storage", o.DeleteEmptyDirData, nil}
	daemons := &filter{"cannot delete DaemonSet-managed Pods (use option ignore_daemonsets set to yes)", "Ignoring DaemonSet-managed Pods", o.IgnoreDaemonSets, nil}
	mirrors := &filter{"", "Ignoring mirror Pods, which the API server cannot delete", true, nil}
	protected := &filter{"cannot delete protected Pods (first remove their annotation " + reconcile.ProtectAnnotation + ")", "", false, nil}
	for _, p := range all {
		owner := metav1.GetControllerOf(p)
		running := p.Status.Phase != "Succeeded" && p.Status.Phase != "Failed"
		if _, mirror := p.Annotations["kubernetes.io/config.mirror"]; mirror {
			mirrors.pods = append(mirrors.pods, p)
			continue
		}
		if running && owner != nil && owner.Kind == daemonSets.Kind {
			exists, err := daemonSetExists(p.Namespace, owner)
			if err != nil {
				return nil, nil, err
			}
			if exists {
				daemons.pods = append(daemons.pods, p)
				continue
			}
			owner = nil
		}
		if running && slices.ContainsFunc(p.Spec.Volumes, func(v volume) bool { return v.EmptyDir != nil }) {
			local.pods = append(local.pods, p)
		}
		if running && owner == nil {
			unmanaged.pods = append(unmanaged.pods, p)
		}
		if reconcile.IsProtected(p) {
			protected.pods = append(protected.pods, p)
		}
		pods = append(pods, p)
	}
	var refusals []string
	for _, f := range []*filter{protected, unmanaged, local, daemons, mirrors} {
		switch {
		case f.pods == nil:
		case f.allowed:
			warnings = append(warnings, f.warning+": "+names(f.pods)+".")
		default:
			refusals = append(refusals, f.refusal+": "+names(f.pods)+".")
		}
	}
	if refusals != nil {
		return nil, nil, fmt.Errorf("Pod deletion errors: %s", strings.Join(refusals, " "))
	}
	return pods, warnings, nil
}

// daemonSetExists assumes that it does if it is of another API group, or the user may not read it.
func (d *drain) daemonSetExists(ctx context.Context, namespace string, owner *metav1.OwnerReference) (bool, error) {
	ref := daemonSets.Ref(namespace, owner.Name)
	if owner.APIVersion != ref.APIVersion() {
		return true, nil
	}
	if exists, known := d.daemonSets[ref.String()]; known {
		return exists, nil
	}
	found, err := d.client.GetIfExists(ctx, ref)
	if err != nil && kube.StatusCode(err) != http.StatusForbidden {
		return false, fmt.Errorf("cannot read %s: %w", ref, err)
	}
	d.daemonSets[ref.String()] = found != nil || err != nil
	return d.daemonSets[ref.String()], nil
}

func names(pods []*pod) string {
	var named []string
	for _, p := range pods[:min(len(pods), maxNamed)] {
		named = append(named, p.String())
	}
	if len(pods) > maxNamed {
		named = append(named, fmt.Sprintf("and %d more", len(pods)-maxNamed))
	}
	return strings.Join(named, ", ")
}
