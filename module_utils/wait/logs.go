package wait

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"kubego/module_utils/parallel"
	"kubego/module_utils/podlog"
	"kubego/module_utils/text"
)

const (
	maxLogLines = 1000
	maxLogBytes = 256 << 10
)

// hasLog reports a container that has run.
func (t PodTrouble) hasLog() bool {
	return t.ExitCode != nil || t.Reason == runningUnready || t.Reason == runningDeleted
}

// logTail is how much of a log a failure shows.
func (w *Waiter) logTail() podlog.Keep {
	if w.logLines == 0 {
		return podlog.Keep{}
	}
	return podlog.Keep{Lines: w.logLines, Bytes: maxLogBytes}
}

// addLogs gives each trouble the end of its container's log, or the reason why it cannot be read.
func (w *Waiter) addLogs(ctx context.Context, diagnostics []Diagnostic) {
	ctx, cancel := context.WithTimeout(ctx, diagnoseTimeout)
	defer cancel()
	parallel.Each(len(diagnostics), maxExplained, func(i int) bool {
		for j, trouble := range diagnostics[i].Pods {
			if !trouble.hasLog() {
				continue
			}
			log, err := w.Recorder.Log(ctx, trouble.podUID, trouble.Container)
			// A caller's recorder may keep more.
			log, tooLong := w.logTail().Tail(log)
			diagnostics[i].Pods[j].Log = strings.TrimRight(text.Printable(log), "\n")
			if err = cmp.Or(err, tooLong); err != nil {
				diagnostics[i].Pods[j].LogError = oneLine(err.Error())
			}
		}
		return true
	})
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
			case trouble.LogError != "" && trouble.Log != "":
				lines = append(lines, title+" is incomplete ("+trouble.LogError+"):", trouble.Log)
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
