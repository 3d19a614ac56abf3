package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
)

// dictionary is as much the process's as the variables beside it are.
var dictionary map[string]any

// UseKubeconfig gives later programs a kubeconfig's content, unless it is nil, in place of KUBECONFIG.
func UseKubeconfig(content map[string]any) { dictionary = content }

// RunForCluster is Run for a program that may use kubectl, which must not turn to the default cluster
// for want of a file.
func (c Call) RunForCluster(ctx context.Context) (output []byte, complaint string, err error) {
	if dictionary == nil {
		return c.Run(ctx)
	}
	file, err := os.CreateTemp("", ".kubego-")
	if err == nil {
		defer os.Remove(file.Name())
		err = errors.Join(json.NewEncoder(file).Encode(dictionary), file.Close())
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot write its kubeconfig: %w", err)
	}
	c.Env = append(slices.Clone(c.Env), "KUBECONFIG="+file.Name())
	return c.Run(ctx)
}
