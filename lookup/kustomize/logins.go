package kustomize

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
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
	aliases *gitlogin.Aliases
	charts  *cli.Repositories
}

func newLogins(task *ansible.Task, timeout time.Duration) *logins {
	// Git needs a deadline of its own: when kustomize's passes, it leaves git running.
	return &logins{gitlogin.NewAliases(task, timeout), &cli.Repositories{Task: task}}
}

// tellGit exports the deadline, and the logins taken so far.
func (l *logins) tellGit() error {
	for _, pair := range l.aliases.Env() {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("cannot set %s for git: %w", name, err)
		}
	}
	return nil
}

var forcedGit = regexp.MustCompile(`^(?i:git::)`)

// take returns a path or URL with an alias for its login.
func (l *logins) take(address string) (string, error) {
	prefix := forcedGit.FindString(address)
	remote := address[len(prefix):]
	if ansible.URLPasswords(remote) == nil {
		return address, nil
	}
	hidden, err := l.aliases.Hide(remote)
	if err != nil {
		return "", err
	}
	return prefix + hidden, nil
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
	if err := l.tellGit(); err != nil {
		return nil, err
	}
	return yaml.Marshal(k)
}

// authorize gives a download the login that its alias stands for.
func (l *logins) authorize(request *http.Request) {
	if user, password, found := l.aliases.Login(request.URL.User.Username()); found {
		request.SetBasicAuth(user, password)
	}
}
