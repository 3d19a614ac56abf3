package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"kubego/module_utils/ansible"
)

const repositoryVariable = "KUBEGO_HELM_REPOSITORY_"

var aliasPattern = regexp.MustCompile(`^[^:]+://kubego-repository-(\d+)`)

// Repositories hands helm-cli the URLs that hold credentials by its environment, so that no process list shows them.
type Repositories struct {
	Task *ansible.Task
	// variables holds the real URLs, as NAME=value.
	variables []string
}

// Alias returns what to put on helm-cli's command line in place of a repository's URL.
func (r *Repositories) Alias(address string) string {
	credentials := append(ansible.URLPasswords(address), ansible.URLTokens(address)...)
	if len(credentials) == 0 {
		return address
	}
	r.Task.Secret(credentials...)
	number := len(r.variables) + 1
	r.variables = append(r.variables, fmt.Sprint(repositoryVariable, number, "=", address))
	// The scheme stays, because kustomize passes an oci:// address differently.
	scheme, _, _ := strings.Cut(address, "://")
	return fmt.Sprint(scheme, "://kubego-repository-", number)
}

// Env returns the variables by which helm-cli learns what the aliases stand for.
func (r *Repositories) Env() []string { return r.variables }

// reveal undoes Alias, in an argument that may go on with a chart's name.
func reveal(argument string) string {
	match := aliasPattern.FindStringSubmatch(argument)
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
