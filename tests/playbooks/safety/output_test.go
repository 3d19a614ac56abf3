package safety

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

var printedResult = regexp.MustCompile(`(?ms)=> \{$.*?^\}$`)

// Only Ansible itself shows what reaches the screen, and what the action plugin puts on command lines
// and on disk.
func TestScreenShowsNoSecret(t *testing.T) {
	w := newTestEnv(t, harness.New(t))
	var tasks, keeps []string
	cases := map[string]*testCase{}
	// The values are variables, because Ansible quotes the lines of a task that fails.
	add := func(name, module string, given args) {
		variable, templated := fmt.Sprint("args", len(tasks)), args{}
		for option := range given {
			templated[option] = fmt.Sprintf("{{ %s[%q] }}", variable, option)
		}
		w.Vars[variable] = given
		tasks = append(tasks, "- "+harness.Object{"name": name, "kubego.core." + module: templated}.JSON())
	}
	first := firstOfEach()
	for _, s := range scenarios(t) {
		if !first(s) {
			continue
		}
		x := w.newCase(s)
		x.reset()
		cases[s.String()], keeps = x, append(keeps, s.Keeps...)
		content, _ := w.kubeconfigFor(w.oidcUser(farFuture), args{"proxy-url": withPassword(harness.ConnectProxy(t, "").URL)})
		add("fails: "+s.String()+" mistyped", s.module.Name, x.arguments(args{"kubeconfig": content, "_unknown": true}))
		if s.takes("kubeconfig") && s.takes("api_key") && s.takes("password") {
			add("fails: "+s.String()+" refused", s.module.Name, x.arguments(args{"kubeconfig": w.proxied, "api_key": "refused-" + passwordMarker}))
		}
		add(s.String()+" works", s.module.Name, x.arguments(args{"kubeconfig": content}))
	}

	var run *harness.Run
	w.withFault(func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "refused-") {
			echoRefusal(rw, r, pass)
		} else {
			w.assertNoSecretsExposed(rw, r, pass)
		}
	}, func() { run = w.Play(strings.Join(tasks, "\n"), "-vvvv") })

	assert.Len(t, run.Tasks, len(tasks))
	for _, task := range run.Tasks {
		name := strings.TrimPrefix(task.Name, "fails: ")
		cases[name[:strings.LastIndex(name, " ")]].assertNoSecrets(task, task.Name)
	}
	assert.Empty(t, find(run.Output, passwordMarker))
	assert.Empty(t, findAny(printedResult.ReplaceAllString(run.Stdout, "")+run.Stderr))
	w.assertNoSecretsOnDisk(keeps, "after the playbook")
}
