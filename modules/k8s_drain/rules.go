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
)

// maxNamed bounds the pods in one message.
const maxNamed = 20

var daemonSets = kube.Resource{Group: "apps", Version: "v1", Kind: "DaemonSet", Plural: "daemonsets", Namespaced: true}

// pod is what a drain needs to know of one, and how far it has come with it.
type pod struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Volumes []volume `json:"volumes"`
	} `json:"spec"`
	Status struct {
		Phase string `json:"phase"`
	} `json:"status"`

	// removed means by this task, and leaving by anyone.
	removed, leaving bool
	// refusal is the answer to the latest try, and faults counts those that were the server's fault.
	refusal error
	faults  int
}

type volume struct {
	EmptyDir *struct{} `json:"emptyDir"`
}

func (p *pod) String() string { return p.Namespace + "/" + p.Name }

func (p *pod) ref() kube.Ref { return kube.Pods.Ref(p.Namespace, p.Name) }

// rule is a sort of pod that needs an option's consent. Playbooks match on its words.
type rule struct {
	refusal, warning string
	allowed          bool
	pods             []*pod
}

// removable returns the pods to remove, or refuses if any stands in the way.
func (d *drain) removable(ctx context.Context) ([]*pod, error) {
	onNode := fields.OneTermEqualSelector("spec.nodeName", d.Name).String()
	all, _, err := kube.ListAs[*pod](ctx, d.client, kube.Pods.Ref("", ""), kube.Selector{Labels: d.PodSelectors, Fields: []string{onNode}})
	if err != nil {
		return nil, fmt.Errorf("cannot list the pods of node %s: %w", d.Name, err)
	}
	const noController = "Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet"
	o := d.DeleteOptions
	unmanaged := &rule{"cannot delete " + noController + " (use option force set to yes)", "Deleting " + noController, o.Force, nil}
	local := &rule{"cannot delete Pods with local storage (use option delete_emptydir_data set to yes)", "Deleting Pods with local storage", o.DeleteEmptyDirData, nil}
	daemons := &rule{"cannot delete DaemonSet-managed Pods (use option ignore_daemonsets set to yes)", "Ignoring DaemonSet-managed Pods", o.IgnoreDaemonSets, nil}
	mirrors := &rule{"", "Ignoring mirror Pods, which the API server cannot delete", true, nil}
	var pods []*pod
	for _, p := range all {
		owner := metav1.GetControllerOf(p)
		running := p.Status.Phase != "Succeeded" && p.Status.Phase != "Failed"
		if _, mirror := p.Annotations["kubernetes.io/config.mirror"]; mirror {
			mirrors.pods = append(mirrors.pods, p)
			continue
		}
		if running && owner != nil && owner.Kind == daemonSets.Kind {
			if exists, err := d.hasDaemonSet(ctx, p.Namespace, owner); err != nil {
				return nil, err
			} else if exists {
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
		pods = append(pods, p)
	}
	return pods, d.judge(unmanaged, local, daemons, mirrors)
}

func (d *drain) judge(rules ...*rule) error {
	rules = slices.DeleteFunc(rules, func(r *rule) bool { return r.pods == nil })
	var refusals []string
	for _, r := range rules {
		if !r.allowed {
			refusals = append(refusals, r.refusal+": "+names(r.pods)+".")
		}
	}
	if refusals != nil {
		return fmt.Errorf("Pod deletion errors: %s", strings.Join(refusals, " "))
	}
	for _, r := range rules {
		d.task.Warn("%s: %s.", r.warning, names(r.pods))
	}
	return nil
}

// hasDaemonSet takes the pod's word for it when the owner is another group's, or the user may not look.
func (d *drain) hasDaemonSet(ctx context.Context, namespace string, owner *metav1.OwnerReference) (bool, error) {
	ref := daemonSets.Ref(namespace, owner.Name)
	if exists, known := d.daemonSets[ref.String()]; known || owner.APIVersion != ref.APIVersion() {
		return exists || owner.APIVersion != ref.APIVersion(), nil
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
