package k8sjob

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/pod"
)

const (
	suffixLength = 8
	// maxPrefix leaves room, in the 63 characters of a pod's host name, for the suffix and an indexed Job's index.
	maxPrefix = 48
	// minTTL is the seconds for which a Job must outlast its end, so that its log can be read.
	minTTL = 60
)

// command is the option of that name.
type command []string

// DecodeOption implements ansible.Decoder.
func (c *command) DecodeOption(value any) (err error) {
	switch v := value.(type) {
	case string:
		if *c, err = pod.Split(v); err != nil {
			return fmt.Errorf("cannot be split into words: %w", err)
		}
	case []any:
		for _, word := range v {
			switch word.(type) {
			case string, json.Number:
				*c = append(*c, fmt.Sprint(word))
			default:
				return errors.New("must hold only text and numbers; quote a word such as true")
			}
		}
	default:
		return errors.New("must be text or a list; quote a word such as true")
	}
	if len(*c) == 0 || (*c)[0] == "" {
		return errors.New("is empty: it must name a program")
	}
	return nil
}

// definition returns the Job to create.
func (o *options) definition(ctx context.Context, task *ansible.Task, client *kube.Client) (job *kube.Object, err error) {
	switch {
	case o.Image == "" && o.FromCronJob == "":
		job, err = o.load(ctx, task, client)
	case o.Namespace == "":
		err = errors.New("namespace is required")
	case o.Image != "":
		job = o.fromImage()
	default:
		job, err = fromCronJob(ctx, client, cronJobs.Ref(o.Namespace, o.FromCronJob))
	}
	if err != nil {
		return nil, err
	}
	return job, o.prepare(job)
}

func (o *options) fromImage() *kube.Object {
	container := map[string]any{"name": "main", "image": o.Image}
	if o.Command != nil {
		// Kubernetes would replace $(NAME) by a variable, and $$ by $.
		var words []any
		for _, word := range o.Command {
			words = append(words, strings.NewReplacer("$$", "$$$$", "$(", "$$(").Replace(word))
		}
		container["command"] = words
	}
	job := &kube.Object{Object: map[string]any{"apiVersion": jobs.APIVersion(), "kind": jobs.Kind}}
	job.SetNamespace(o.Namespace)
	job.Object["spec"] = map[string]any{
		"backoffLimit": int64(0),
		"template":     map[string]any{"spec": map[string]any{"restartPolicy": "Never", "containers": []any{container}}},
	}
	return job
}

// fromCronJob gives the Job no owner, unlike kubectl. The CronJob's controller would count it in its history, and
// so delete the record of a scheduled run, or with a limit of 0 this Job before its log is read.
func fromCronJob(ctx context.Context, client *kube.Client, ref kube.Ref) (*kube.Object, error) {
	cronJob, err := client.Get(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", ref, err)
	}
	template := nested.Map(cronJob.Object, "spec", "jobTemplate")
	job := &kube.Object{Object: nested.With(template, "manual", "metadata", "annotations", "cronjob.kubernetes.io/instantiate")}
	job.SetNamespace(ref.Namespace)
	job.SetName(ref.Name)
	return job, nil
}

func (o *options) load(ctx context.Context, task *ansible.Task, client *kube.Client) (*kube.Object, error) {
	documents, err := o.Load(ctx, task, manifest.Download{Timeout: client.RequestTimeout, ValidateCerts: o.ValidateCerts})
	if err == nil {
		documents, err = manifest.Defaults{APIVersion: jobs.APIVersion(), Kind: jobs.Kind, Namespace: o.Namespace}.Complete(documents)
	}
	switch {
	case err != nil:
		return nil, err
	case len(documents) != 1:
		return nil, fmt.Errorf("give an image, a CronJob or a definition of exactly one Job; this one holds %d objects", len(documents))
	}
	document := documents[0]
	switch {
	case document.GetKind() != jobs.Kind || document.GetAPIVersion() != jobs.APIVersion():
		return nil, fmt.Errorf("%s is a %s of %s, and must be a Job of batch/v1", document.Origin, document.GetKind(), document.GetAPIVersion())
	case document.GetNamespace() == "":
		return nil, errors.New("namespace is required, in the task or in the definition")
	}
	if document.Vaulted {
		kube.HideValues(task, jobs.Ref("", ""))
	}
	return document.Unstructured, nil
}

// prepare names the Job, and makes sure that its end can be read and that its deletion takes nothing else along.
func (o *options) prepare(job *kube.Object) error {
	prefix := cmp.Or(o.Name, job.GetName(), job.GetGenerateName())
	if prefix == "" {
		return errors.New("name is required, in the task or in the definition")
	}
	if nested.Get[bool](job.Object, "spec", "manualSelector") {
		return errors.New("a Job with manualSelector could adopt other pods, and delete them with its own; remove that and its selector")
	}
	job.SetGenerateName("")
	job.SetResourceVersion("")
	job.SetName(strings.TrimRight(prefix[:min(len(prefix), maxPrefix)], "-.") + "-" + strings.ToLower(rand.Text()[:suffixLength]))
	spec := nested.Map(job.Object, "spec")
	if ttl, err := strconv.Atoi(fmt.Sprint(spec["ttlSecondsAfterFinished"])); err == nil && ttl >= 0 && ttl < minTTL {
		spec["ttlSecondsAfterFinished"] = int64(minTTL)
	}
	return nil
}
