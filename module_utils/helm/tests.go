package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/action"
	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/kube"
	"kubego/module_utils/podlog"
	"kubego/module_utils/wait"
)

// messageLogLines is how much of a failed test's log the task's message repeats.
const messageLogLines = 20

// testStatus is how a test ended.
type testStatus string

// The ways in which a test ends. One is skipped once another has failed.
const (
	testSucceeded testStatus = "succeeded"
	testFailed    testStatus = "failed"
	testSkipped   testStatus = "skipped"
)

// testResult is the outcome of one test hook.
type testResult struct {
	// The name of the hook's object.
	Name string `json:"name"`
	// Its kind. Any but a Pod or a Job succeeds once it is created.
	Kind string `json:"kind"`
	// `succeeded`, `failed`, or `skipped` after an earlier one failed.
	Status testStatus `json:"status"`
	// The end of its containers' logs, one after another. The release's values and Secrets are masked.
	Log string `json:"log"`
}

// TestReport is the outcome of a release's tests.
type TestReport struct {
	// The tests, in the order in which Helm runs them. Returned after a failure too.
	//kubego:returned on success, and after a failed test
	//kubego:sample [{name: web-test, kind: Pod, status: succeeded}]
	Tests []testResult `json:"tests"`
	wait.Report
}

// Test runs the test hooks of the release's newest revision, until one fails. The report is never nil.
func (r Release) Test(ctx context.Context, task *ansible.Task, pace Pace) (*TestReport, error) {
	report := &TestReport{Tests: []testResult{}}
	err := r.withSession(ctx, task, func(s session) error {
		if err := s.setPace(Pace{FailFast: pace.FailFast, LogLines: min(pace.LogLines, messageLogLines)}); err != nil {
			return err
		}
		history, err := s.store.Read()
		if err != nil {
			return err
		}
		if !history.Installed() {
			return errors.New("it is not installed, so there is nothing to test")
		}
		newest := history[0]
		if status := newest.Info.Status; status.IsPending() || status == release.StatusUninstalling {
			return fmt.Errorf("revision %d is %s; test it once that operation has ended", newest.Version, status)
		}
		s.redactRevision(newest)
		report.Tests, err = runTests(ctx, s, newest, pace)
		return err
	})
	// Only now does the task know all that must be masked.
	for i, test := range report.Tests {
		report.Tests[i].Log = task.Scrub(test.Log)
	}
	return report, err
}

func runTests(ctx context.Context, s session, revision *release.Release, pace Pace) ([]testResult, error) {
	results := []testResult{}
	tested := *revision
	tested.Hooks = testsOf(revision)
	if len(tested.Hooks) == 0 {
		s.Task.Warn("Release %s/%s has no tests.", s.Namespace, s.Name)
		return results, nil
	}
	defer s.showProgress("running its tests")()
	if pace.LogLines > 0 {
		recording, stop := context.WithCancel(ctx)
		defer stop()
		s.Recorder = podlog.NewRecorder(recording, s.Client, podlog.Keep{Lines: pace.LogLines, Bytes: maxTestLogBytes, All: true})
	}
	operation := s.NewOperation(s.store, kubeadapter.Options{Kind: kubeadapter.Install, Hooks: tested.Hooks})
	client := &testClient{Operation: operation, logs: map[*release.Hook]string{}, hooks: tested.Hooks}
	client.readLog = func(object *kube.Object) string { return s.readTestLog(ctx, object) }
	// The SDK would overwrite the record with what it read, which undoes the work of an upgrade that runs
	// meanwhile, and drops the fields that Helm 4 adds. So it gets a copy in memory.
	operation.Config.KubeClient, operation.Config.Releases = client, storage.Init(driver.NewMemory())
	if err := operation.Config.Releases.Create(&tested); err != nil {
		return results, err
	}
	command := action.NewReleaseTesting(operation.Config)
	command.Timeout = pace.Timeout
	_, err := command.Run(s.Name)
	err = operation.WithCause(err)

	for _, hook := range tested.Hooks {
		result := testResult{Name: hook.Name, Kind: hook.Kind, Status: testSkipped, Log: client.logs[hook]}
		if hook.LastRun.Phase == release.HookPhaseSucceeded {
			result.Status = testSucceeded
		} else if hook.LastRun.Phase != "" {
			result.Status, err = testFailed, fmt.Errorf("the test %s failed: %w", hook.Name, err)
		}
		results = append(results, result)
	}
	return results, err
}

// testsOf returns copies of the test hooks in Helm's order, without the outcome of an earlier run.
func testsOf(revision *release.Release) (tests []*release.Hook) {
	for _, hook := range revision.Hooks {
		if isTest(hook) {
			test := *hook
			// The SDK runs a hook once for each name of the event, and "test-success" is a second one.
			test.Events, test.LastRun = []release.HookEvent{release.HookTest}, release.HookExecution{}
			tests = append(tests, &test)
		}
	}
	slices.SortStableFunc(tests, func(a, b *release.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), strings.Compare(a.Name, b.Name))
	})
	return tests
}

// testClient reads a test's log as soon as it has ended, before its delete policy removes the pod.
type testClient struct {
	*kubeadapter.Operation
	readLog func(*kube.Object) string
	// hooks are those still to be awaited, in order.
	hooks []*release.Hook
	logs  map[*release.Hook]string
}

func (c *testClient) WatchUntilReady(resources helmkube.ResourceList, timeout time.Duration) error {
	err := c.Operation.WatchUntilReady(resources, timeout)
	for _, info := range resources {
		if object, ok := info.Object.(*kube.Object); ok {
			c.logs[c.hooks[0]] += c.readLog(object)
		}
	}
	c.hooks = c.hooks[1:]
	return err
}
