// Package k8sjob runs a Job to its end.
//
// Creates a Job under a new name, waits for it, and returns its exit code and log. A Job that fails fails the
// task. The Job and its pods are then deleted, unless they are to be kept. Each run of the task runs a Job, so it
// always reports a change. Check mode has the server validate the Job, and runs nothing.
//
// A definition is retried six times unless it sets `backoffLimit`. Its `ttlSecondsAfterFinished` is raised to 60 if
// lower, and `manualSelector` is refused. The plan lists a Job that is not kept as created and `temporary`.
//
//kubego:added 0.4.0
package k8sjob

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/podlog"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/retry"
	"kubego/module_utils/review"
	"kubego/module_utils/wait"
)

// Module is k8s_job.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_job", Group: "k8s", Diff: true, LongText: true,
	Rules: ansible.Rules{
		MutuallyExclusive: [][]string{{"image", "resource_definition", "src", "from_cronjob"}},
		RequiredOneOf:     [][]string{{"image", "resource_definition", "src", "from_cronjob"}},
		RequiredBy:        map[string][]string{"command": {"image"}, "image": {"name"}},
	},
}, run)

type options struct {
	// The start of the Job's name, to which a random suffix is added. Required with `image`. Otherwise it defaults
	// to the definition's or the CronJob's name.
	Name string `opt:"name"`
	// The namespace. Required unless the definition has one, which then wins.
	Namespace string `opt:"namespace"`
	// The image of a Job with one container, which is tried once. For variables, volumes or retries, give a
	// definition of one Job instead.
	Image string `opt:"image"`
	// What runs in place of the image's entry point: a list, or text that is split into words as a shell would.
	// No shell runs it, so pipes and variables need `sh -c`, and `$(NAME)` is not expanded.
	Command command `opt:"command"`
	manifest.Source
	// A CronJob in the namespace whose job template is run now, whatever its `suspend` and `concurrencyPolicy` say.
	// The CronJob does not own the Job, so its history stays as it is.
	FromCronJob string `opt:"from_cronjob"`
	// Seconds to allow for the Job. After that the task fails, and deleting the Job stops it. No limit when unset or 0.
	Timeout float64 `opt:"timeout"`
	// Seconds to allow for the Job's first container to start, which an image that cannot be pulled never does. After an
	// init container, the next has between that and twice as long. No limit for 0.
	StartTimeout float64 `opt:"start_timeout" default:"300"`
	// Whether to leave the Job and its pods in the cluster. One that has not ended goes on running.
	Keep bool `opt:"keep" default:"false"`
	// Whether to leave them if the task fails, times out or is interrupted.
	KeepFailed bool `opt:"keep_failed" default:"false"`
	kube.Connection
}

type result struct {
	// The Job's whole name.
	//kubego:sample migrate-x7k2p
	Name string `json:"name"`
	// The pod that `rc` and `log` are of. Of several, it is the newest that ended as the Job did.
	//kubego:returned when the Job had a pod
	Pod string `json:"pod,omitempty"`
	// The exit code: 0 for a Job that completed and in check mode, else that of the container that failed. Absent
	// if none was seen to fail.
	//kubego:returned on success, or when a container failed
	//kubego:sample 0
	RC *int32 `json:"rc,omitempty"`
	// The log of the container that failed, or else of the pod's default container. Bytes that are not UTF-8 become U+FFFD.
	Log string `json:"log"`
	// The lines of `log`.
	//kubego:sample [Applied 3 migrations]
	LogLines []string `json:"log_lines"`
	// Why the Job did not complete, as after a failed wait.
	//kubego:returned when the Job did not complete
	Diagnostics []wait.Diagnostic `json:"diagnostics,omitempty"`
}

var (
	jobs     = kube.Resource{Group: "batch", Version: "v1", Kind: "Job", Plural: "jobs", Namespaced: true}
	cronJobs = kube.Resource{Group: "batch", Version: "v1", Kind: "CronJob", Plural: "cronjobs", Namespaced: true}
)

const (
	// cleanUpGrace is the part of a module's time after a signal that reading the log and deleting the Job may take.
	cleanUpGrace = 12 * time.Second
	// stopSeconds is twice a pod's default grace period.
	stopSeconds = 60
)

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if o.Image != "" && task.GivenAsNull("command") {
		return nil, errors.New("command is null; to run the image's entry point, leave the option out")
	}
	timeout, err := retry.Timeout("timeout", o.Timeout)
	if err != nil {
		return nil, err
	}
	startTimeout, err := retry.Timeout("start_timeout", o.StartTimeout)
	if err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	desired, err := o.definition(ctx, task, client)
	if err != nil {
		return nil, err
	}
	review.Of(task).Generated(desired.GetName()[len(desired.GetName())-suffixLength:])
	j := &job{task: task, client: client, ref: jobs.RefOf(desired)}
	created, err := j.create(ctx, desired)
	o.record(task, created)
	if err != nil && !created.Changed {
		return nil, err
	}
	out := &result{Name: j.ref.Name, LogLines: []string{}}
	if task.CheckMode {
		if !o.Keep {
			client.AssumeGone(j.ref, created.After)
		}
		out.RC = new(int32)
		return out, err
	}
	if err == nil {
		j.object = created.After
		err = j.run(ctx, timeout, startTimeout, out)
	}
	if o.Keep || o.KeepFailed && err != nil || errors.Is(err, errLockedOut) {
		return out, err
	}
	if failure := j.remove(ctx); failure != nil {
		task.Warn("%s may be left in the cluster: %v", j.ref, failure)
	}
	return out, err
}

// record lists the Job as created. Its deletion is only a note, since it removes nothing that the run found.
func (o *options) record(task *ansible.Task, created reconcile.Outcome) {
	created.Record(task, nil)
	if created.Changed && !o.Keep {
		change := created.Ref.Change(ansible.Created)
		change.Notes = []string{"temporary"}
		task.AmendChange(change)
	}
}

// job is the Job that a task runs.
type job struct {
	task   *ansible.Task
	client *kube.Client
	ref    kube.Ref
	// object is the latest that is known of it, and nil if its creation was not confirmed.
	object *kube.Object
}

// create chooses the name itself, so that a request whose answer is lost can be repeated without running a second Job.
func (j *job) create(ctx context.Context, desired *kube.Object) (reconcile.Outcome, error) {
	created, err := reconcile.New(j.client, reconcile.Options{}).Present(ctx, j.ref, desired)
	if created.Before != nil {
		return reconcile.Outcome{}, fmt.Errorf("%s exists already; run the task again for another name", j.ref)
	}
	return created, err
}

// run waits for the Job's end, and fills in the result however the wait ends.
func (j *job) run(ctx context.Context, timeout, startTimeout time.Duration, out *result) error {
	recording, stop := context.WithCancel(ctx)
	defer stop()
	recorder := podlog.NewRecorder(recording, j.client, podlog.Keep{Bytes: maxLogBytes, All: true})
	err := j.await(ctx, recorder, timeout, startTimeout)
	// An interrupted task has little time left, most of which the deletion must get.
	switch missing := j.readOutput(ansible.Outlast(ctx, cleanUpGrace/4), recorder, out); {
	case missing != nil && out.Log == "":
		j.task.Warn("The log of %s could not be read: %v", j.ref, missing)
	case missing != nil:
		j.task.Warn("The log of %s is incomplete: %v", j.ref, missing)
	}
	if out.Log != "" {
		out.LogLines = strings.Split(strings.TrimSuffix(out.Log, "\n"), "\n")
	}
	if err == nil {
		out.RC = new(int32)
	} else if unfinished, ok := errors.AsType[*unfinishedError](err); ok {
		out.Diagnostics = unfinished.diagnostics
	}
	return err
}

// remove deletes the Job, whose pods Kubernetes then collects. If they may still run, it waits until they are gone.
func (j *job) remove(ctx context.Context) error {
	lasting := ansible.Outlast(ctx, cleanUpGrace*3/4)
	policy := metav1.DeletePropagationForeground
	if j.hasCompleted() {
		policy = metav1.DeletePropagationBackground
	}
	options := metav1.DeleteOptions{PropagationPolicy: &policy}
	if j.object == nil {
		_, err := reconcile.Absent(lasting, j.client, j.ref, nil, options)
		return err
	}
	_, err := reconcile.Delete(lasting, j.client, j.ref, j.object, options)
	if err != nil || j.hasCompleted() || ctx.Err() != nil {
		return err
	}
	waiter, err := wait.Options{WaitTimeout: stopSeconds, WaitSleep: 1}.Waiter(j.task, j.client)
	if err != nil {
		return err
	}
	return waiter.Await(ctx, &wait.Target{Ref: j.ref, Object: j.object})
}
