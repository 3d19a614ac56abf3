package wait

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/text"
)

const (
	maxLogLines = 1000
	maxLogBytes = 256 << 10
)

// hasLog reports a container that has run.
func (t PodTrouble) hasLog() bool { return t.ExitCode != nil || t.Reason == runningUnready }

// addLogs gives each trouble the end of its container's log, or the reason why it cannot be read.
func (w *Waiter) addLogs(ctx context.Context, diagnostics []Diagnostic) {
	ctx, cancel := context.WithTimeout(ctx, diagnoseTimeout)
	defer cancel()
	parallel.Each(len(diagnostics), maxExplained, func(i int) bool {
		for j, trouble := range diagnostics[i].Pods {
			if !trouble.hasLog() {
				continue
			}
			ref := kube.Pods.Ref(diagnostics[i].Namespace, trouble.Pod)
			log, err := w.readLog(ctx, ref, trouble.Container, trouble.restarted)
			// The container may have restarted since its status was read, and the node keeps only one run that has ended.
			if err != nil {
				log, err = w.readLogAgain(ctx, ref, trouble, err)
			}
			diagnostics[i].Pods[j].Log = log
			if err != nil {
				diagnostics[i].Pods[j].LogError = oneLine(err.Error())
			}
		}
		return true
	})
}

// readLogAgain tries the container's other run. If that fails too, the first error is the one to report.
func (w *Waiter) readLogAgain(ctx context.Context, ref kube.Ref, trouble PodTrouble, first error) (string, error) {
	if errors.Is(first, errLogTooLarge) {
		return "", first
	}
	log, err := w.readLog(ctx, ref, trouble.Container, !trouble.restarted)
	if err != nil {
		return "", first
	}
	return log, nil
}

var errLogTooLarge = fmt.Errorf("those lines hold more than %d KiB; lower log_lines, or use k8s_log", maxLogBytes>>10)

func (w *Waiter) readLog(ctx context.Context, ref kube.Ref, container string, previous bool) (string, error) {
	path, err := ref.Sub("log").Path()
	if err != nil {
		return "", err
	}
	data, err := w.Client.Do(ctx, kube.Request{Path: path, Accept: "*/*", Query: url.Values{
		"container": {container}, "previous": {strconv.FormatBool(previous)},
		"tailLines": {strconv.Itoa(w.logLines)}, "limitBytes": {strconv.Itoa(maxLogBytes + 1)},
	}})
	switch log := string(data); {
	case err != nil:
		return "", err
	case len(log) > maxLogBytes:
		return "", errLogTooLarge
	// The kubelet sends this with a 200, as if it were the log.
	case strings.HasPrefix(log, "unable to retrieve container logs for "):
		return "", errors.New("its node has removed it")
	default:
		return strings.TrimRight(text.Printable(log), "\n"), nil
	}
}

// logSummary follows Summary in a message. A log is not indented, which would hide a secret of several lines from masking.
func (e *Error) logSummary() (lines []string) {
	printed := map[string]bool{}
	for _, d := range e.Diagnostics {
		for _, trouble := range d.Pods {
			if !trouble.hasLog() || printed[trouble.cause()+trouble.Log] {
				continue
			}
			printed[trouble.cause()+trouble.Log] = true
			title := fmt.Sprintf("The log of container %s in pod %s", trouble.Container, trouble.Pod)
			switch {
			case !e.withLogs:
				return []string{"Set log_lines, such as to 20, to see the end of the container's log here."}
			case trouble.LogError != "":
				lines = append(lines, title+" cannot be read: "+trouble.LogError)
			case trouble.Log == "":
				lines = append(lines, title+" is empty.")
			default:
				lines = append(lines, title+" ends:", trouble.Log)
			}
		}
	}
	return lines
}

// MaskedDiagnostics returns the diagnostics for a result: their logs are masked as msg is.
func (e *Error) MaskedDiagnostics() []Diagnostic {
	if !e.withLogs || e.task == nil {
		return e.Diagnostics
	}
	masked := slices.Clone(e.Diagnostics)
	for i := range masked {
		masked[i].Pods = slices.Clone(masked[i].Pods)
		for j, trouble := range masked[i].Pods {
			masked[i].Pods[j].Log, masked[i].Pods[j].LogError = e.task.Scrub(trouble.Log), e.task.Scrub(trouble.LogError)
		}
	}
	return masked
}
