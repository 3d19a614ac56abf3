package kustomize

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/gitlogin"
	"kubego/module_utils/helm/cli"
)

// logins are taken from URLs before kustomize sees them, because it puts a URL on the command line of git
// or Helm. It does so even with a file's, if the download fails.
type logins struct {
	git    *gitlogin.Logins
	charts *cli.Repositories
}

func newLogins(task *ansible.Task, timeout time.Duration) *logins {
	// Git needs a deadline of its own: when kustomize's passes, it leaves git running.
	return &logins{gitlogin.New(task, timeout), &cli.Repositories{Task: task}}
}

// export tells git and helm-cli the logins found so far, and git its idle timeout.
func (l *logins) export() error {
	for _, pair := range append(l.git.Env(), l.charts.Env()...) {
		name, value, _ := strings.Cut(pair, "=")
		if err := setProcessVariable(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (l *logins) hideChartRepository(address string) (string, error) {
	return l.charts.Alias(address), nil
}

var forcedGit = regexp.MustCompile(`^(?i:git::)`)

// hide returns a path or URL with an alias for its login.
func (l *logins) hide(address string) (string, error) {
	prefix := forcedGit.FindString(address)
	remote := address[len(prefix):]
	if ansible.URLPasswords(remote) == nil {
		return address, nil
	}
	hidden, err := l.git.Hide(remote)
	if err != nil {
		return "", err
	}
	return prefix + hidden, nil
}

// hideAll returns a kustomization without its logins. One that has none, or that kustomize will
// refuse, comes back as it is.
func (l *logins) hideAll(data []byte) ([]byte, error) {
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		return data, nil //nolint:nilerr // kustomize reports it
	}
	changed := false
	var failure error
	swap := func(address *string, hide func(string) (string, error)) {
		bare, err := hide(*address)
		changed, failure = changed || bare != *address, cmp.Or(failure, err)
		*address = bare
	}
	for _, list := range [][]string{k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators} { //nolint:staticcheck // users still write bases
		for i := range list {
			swap(&list[i], l.hide)
		}
	}
	for i := range k.HelmCharts {
		swap(&k.HelmCharts[i].Repo, l.hideChartRepository)
	}
	for i := range k.HelmChartInflationGenerator {
		swap(&k.HelmChartInflationGenerator[i].ChartRepoURL, l.hideChartRepository)
	}
	if failure != nil || !changed {
		return data, failure
	}
	if err := l.export(); err != nil {
		return nil, err
	}
	return yaml.Marshal(k)
}

// authorize gives a download the login that its alias stands for.
func (l *logins) authorize(request *http.Request) {
	if user, password, found := l.git.Login(request.URL.User.Username()); found {
		request.SetBasicAuth(user, password)
	}
}
