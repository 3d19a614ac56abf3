package kube

import (
	"fmt"
	"os"
	"slices"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // registers the provider
	"k8s.io/client-go/tools/clientcmd"

	"kubego/module_utils/ansible"
	"kubego/module_utils/atomicfile"
	"kubego/module_utils/text"
)

// tokenSaver replaces client-go's persister, which rewrites the file in place and unasked.
type tokenSaver struct {
	task       *ansible.Task
	enabled    bool
	user, path string
}

func (s *tokenSaver) Persist(tokens map[string]string) error {
	concealTokens(s.task, tokens)
	if !s.enabled {
		return nil
	}
	_, vaulted := s.task.Vaulted(s.path)
	if s.task.CheckMode || vaulted || s.path == "" {
		s.task.Warn("The refreshed OIDC tokens of user %q were not saved: persist_config needs a plain kubeconfig file, and writes nothing in check mode.", s.user)
		return nil
	}
	unlock, err := atomicfile.Lock(s.path)
	if err != nil {
		return err
	}
	defer unlock()
	data, err := text.ReadFile(s.path, MaxKubeconfigBytes)
	if err != nil {
		return err
	}
	config, err := parseKubeconfig(s.path, data)
	if err != nil {
		return err
	}
	user := config.AuthInfos[s.user]
	if user == nil || user.AuthProvider == nil {
		return fmt.Errorf("%s no longer has the OIDC user %q", s.path, s.user)
	}
	user.AuthProvider.Config = tokens
	if data, err = clientcmd.Write(*config); err != nil {
		return err
	}
	info, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path, data, info.Mode().Perm())
}

func concealTokens(task *ansible.Task, settings map[string]string) {
	for key, value := range settings {
		if slices.Contains(credentialKeys, key) {
			task.Conceal(value)
		}
	}
}
