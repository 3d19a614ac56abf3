package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"kubego/module_utils/ansible"
)

const repositoryVariable = "KUBEGO_HELM_REPOSITORY_"

var standIn = regexp.MustCompile(`^[^:]+://kubego-repository-(\d+)`)

// Repositories hands helm-cli the URLs that hold credentials by its environment, so that no process list shows them.
type Repositories struct {
	Task  *ansible.Task
	count int
}

// Hide returns what stands for a repository's URL on helm-cli's command line.
func (r *Repositories) Hide(address string) (string, error) {
	credentials := append(ansible.URLPasswords(address), ansible.URLTokens(address)...)
	if len(credentials) == 0 {
		return address, nil
	}
	r.Task.Secret(credentials...)
	r.count++
	// The scheme stays, as kustomize words the command by it.
	scheme, _, _ := strings.Cut(address, "://")
	return fmt.Sprint(scheme, "://kubego-repository-", r.count), os.Setenv(fmt.Sprint(repositoryVariable, r.count), address)
}

// reveal undoes Hide, in an argument that may go on with a chart's name.
func reveal(argument string) string {
	match := standIn.FindStringSubmatch(argument)
	if match == nil {
		return argument
	}
	address, found := os.LookupEnv(repositoryVariable + match[1])
	if !found {
		return argument
	}
	if chart := argument[len(match[0]):]; chart != "" {
		return strings.TrimSuffix(address, "/") + chart
	}
	return address
}
