// Package cluster runs a throwaway Kubernetes cluster from real programs: etcd,
// the API server, the controller manager and the scheduler and, as root, a node
// on which pods run. It needs no network, and several can run side by side.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
)

// Options says what to start.
type Options struct {
	// Node adds a kubelet and containerd. CanRunNode tells whether it can work.
	Node bool
	// APIServerFlags go after the cluster's own, and so override them.
	APIServerFlags []string
}

// Cluster is a running cluster.
type Cluster struct {
	Access

	dir       string
	bin       string
	server    string
	client    *http.Client
	apiServer *process
	processes []*process
	undo      []func() error
}

// Start returns once the cluster is ready. If it fails, nothing is left behind.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	bin, err := Tools(serverSet())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "kubego-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, bin: bin}
	c.onStop(func() error { return os.RemoveAll(dir) })
	c.Access = Access{
		Kubeconfig: c.path("admin.kubeconfig"),
		AuditLog:   c.path("audit.jsonl"),
		CAKey:      c.path("ca.key"),
		Token:      rand.Text(),
	}
	err = c.startControlPlane(ctx, options.APIServerFlags)
	if err == nil && options.Node {
		err = c.startNode(ctx)
	}
	if err == nil {
		err = c.awaitAnswer(ctx, "/api/v1/namespaces/default/serviceaccounts/default", "")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the test cluster: %w", err), c.Stop())
	}
	return c, nil
}

// Stop ends every process and removes all that the cluster made.
func (c *Cluster) Stop() error {
	var errs []error
	for _, undo := range slices.Backward(c.undo) {
		errs = append(errs, undo())
	}
	c.undo = nil
	return errors.Join(errs...)
}

// Dir is the folder with the cluster's state, and a NAME.log for each program.
func (c *Cluster) Dir() string { return c.dir }

func (c *Cluster) onStop(undo func() error) { c.undo = append(c.undo, undo) }

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) writeFiles(files map[string]string) error {
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(c.path(name)), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(c.path(name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
