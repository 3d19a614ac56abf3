package kube

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/leaves"
)

// Kubeconfig is the kubeconfig option: files, or the content itself.
type Kubeconfig struct {
	Paths   []string
	Content map[string]any
	// empty says that the option was given, and names nothing.
	empty bool
}

var errKubeconfigShape = errors.New("must be a path, a list of paths or a dictionary")

// DecodeOption implements ansible.Decoder.
func (k *Kubeconfig) DecodeOption(value any) error {
	switch v := value.(type) {
	case map[string]any:
		k.Content = v
	case []any:
		for _, item := range v {
			if _, ok := item.(string); !ok {
				return errKubeconfigShape
			}
			if err := k.DecodeOption(item); err != nil {
				return err
			}
		}
	case string:
		if literal := ansible.ParseLiteral(v); literal != nil {
			return k.DecodeOption(literal)
		}
		// Taken for a path, the text would be quoted in an error, credentials and all.
		if strings.Contains(strings.TrimSpace(v), "\n") || strings.HasPrefix(strings.TrimSpace(v), "{") {
			return errors.New("looks like a kubeconfig's text: pass it as a dictionary, with the from_yaml filter")
		}
		for _, path := range filepath.SplitList(v) {
			if path != "" {
				k.Paths = append(k.Paths, ansible.ExpandPath(path))
			}
		}
	default:
		return errKubeconfigShape
	}
	k.empty = k.Paths == nil && k.Content == nil
	return nil
}

// Redact implements ansible.Redactor.
func (k *Kubeconfig) Redact() (shown any, secrets []string) {
	if k.Content == nil {
		return strings.Join(k.Paths, string(filepath.ListSeparator)), nil
	}
	return RedactKubeconfig(k.Content)
}

var credentialKeys = []string{"token", "password", "client-key-data", "id-token", "refresh-token", "access-token", "client-secret"}

// RedactKubeconfig returns a copy of a kubeconfig, or of a part of one, with its credentials hidden,
// and those credentials. An exec plugin's arguments and variables are hidden but not returned: they
// may be secret, but more often are words such as "default" that must not vanish from a result.
func RedactKubeconfig(content any) (shown any, secrets []string) {
	shown = leaves.Map(content, func(at leaves.Path, value any) any {
		key, inExec := at.Key(), slices.Contains(at, "exec")
		word, _ := value.(string)
		if slices.Contains(credentialKeys, key) {
			secrets = append(secrets, word)
			return ansible.Hidden
		}
		if inExec && (key == "args" || key == "value") {
			return ansible.Hidden
		}
		if passwords := ansible.URLPasswords(word); passwords != nil {
			secrets = append(secrets, passwords...)
			return strings.Replace(word, passwords[0]+"@", ansible.Stars+"@", 1)
		}
		return value
	})
	return shown, secrets
}
