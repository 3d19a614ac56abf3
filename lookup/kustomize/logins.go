package kustomize

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/gitlogin"
	"kubego/module_utils/helm/cli"
)

// logins are cut from URLs before kustomize sees them, because it puts a URL on the command line of git
// or Helm. It does so even with a file's, if the download fails.
type logins struct {
	git    *gitlogin.Logins
	charts *cli.Repositories
	// web holds each login by its URL without it.
	web map[string]*url.Userinfo
}

func newLogins(task *ansible.Task, timeout time.Duration) (*logins, error) {
	// Git needs a deadline of its own: when kustomize's passes, it leaves git running.
	l := &logins{git: gitlogin.New(task, timeout), charts: &cli.Repositories{Task: task}, web: map[string]*url.Userinfo{}}
	return l, l.tellGit()
}

func (l *logins) tellGit() error {
	for _, pair := range l.git.Env() {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("cannot set %s for git: %w", name, err)
		}
	}
	return nil
}

// take returns a path or URL without its login, which it keeps for git and for downloads.
func (l *logins) take(address string) (string, error) {
	remote := strings.TrimPrefix(address, "git::")
	if ansible.URLPasswords(remote) == nil {
		return address, nil
	}
	if err := l.git.Add(remote); err != nil {
		return "", err
	}
	if parsed, err := url.ParseRequestURI(remote); err == nil {
		login := parsed.User
		parsed.User = nil
		l.web[parsed.String()] = login
	}
	return strings.TrimSuffix(address, remote) + gitlogin.Strip(remote), l.tellGit()
}

// takeAll returns a kustomization without its logins. One that has none, or that kustomize will
// refuse, comes back as it is.
func (l *logins) takeAll(data []byte) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(data) != nil {
		return data, nil //nolint:nilerr // kustomize reports it
	}
	changed := false
	var failure error
	swap := func(address *string, take func(string) (string, error)) {
		bare, err := take(*address)
		changed, failure = changed || bare != *address, cmp.Or(failure, err)
		*address = bare
	}
	for _, list := range [][]string{k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators} { //nolint:staticcheck // users still write bases
		for i := range list {
			swap(&list[i], l.take)
		}
	}
	for i := range k.HelmCharts {
		swap(&k.HelmCharts[i].Repo, l.charts.Hide)
	}
	for i := range k.HelmChartInflationGenerator {
		swap(&k.HelmChartInflationGenerator[i].ChartRepoURL, l.charts.Hide)
	}
	if failure != nil || !changed {
		return data, failure
	}
	return yaml.Marshal(k)
}

// authorize gives a download the login that its URL had. As with a login in the URL itself, only a
// redirect that names no host keeps it.
func (l *logins) authorize(request *http.Request) {
	if redirect := request.Response; redirect != nil {
		target, err := url.Parse(redirect.Header.Get("Location"))
		if user, password, given := redirect.Request.BasicAuth(); given && err == nil && target.Host == "" {
			request.SetBasicAuth(user, password)
		}
	} else if login := l.web[request.URL.String()]; login != nil {
		password, _ := login.Password()
		request.SetBasicAuth(login.Username(), password)
	}
}
