package cluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Checkout finds the top folder of the checkout that holds the working directory.
func Checkout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "scripts", "tools")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("scripts/tools is not found: run this inside the checkout")
}

// serverSet names the set of scripts/tools that has the chosen version of
// Kubernetes. The tests' kubectl is always that of the set "cluster".
func serverSet() string {
	if version := os.Getenv("KUBEGO_TEST_KUBERNETES"); version != "" {
		return "cluster-" + version
	}
	return "cluster"
}

var toolFolders sync.Map

// Tools gives the bin folder of a set of scripts/tools, installing it if need be.
func Tools(set string) (string, error) {
	if bin, ok := toolFolders.Load(set); ok {
		return fmt.Sprint(bin), nil
	}
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	cmd := exec.Command(filepath.Join(checkout, "scripts", "tools"), set)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("scripts/tools %s: %w", set, err)
	}
	bin := strings.TrimSpace(string(out))
	toolFolders.Store(set, bin)
	return bin, nil
}
