package kube

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kubego/internal/helper"
	"kubego/module_utils/text"
)

const maxLoginFileBytes = 16 << 20

// delegatedLogin matches settings with which a known plugin takes its login from another program, or from a file that we do not watch.
var delegatedLogin = regexp.MustCompile(`(?mi)^\s*(credential_process|web_identity_token_file|credential_file_override|access_token_file)\s*[=:]|"(executable|file)"\s*:`)

// loginStore is where one cloud's programs keep their login.
type loginStore struct {
	// paths are files, and folders whose files count.
	paths []string
	// variablePrefixes start the variables that may name more of them.
	variablePrefixes []string
}

// loginStore returns false for a plugin that we do not know.
func (p *plugin) loginStore() (loginStore, bool) {
	home := p.variable("HOME")
	in := func(variable, fallback string, names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(cmp.Or(p.variable(variable), filepath.Join(home, fallback)), name))
		}
		return paths
	}
	var store loginStore
	switch name := filepath.Base(p.call.Path); {
	case name == "aws" || name == "aws-iam-authenticator":
		store = loginStore{in("", "", ".aws", ".aws/sso/cache", ".aws/login/cache", ".aws/cli", ".aws/cli/cache", ".kube/cache/aws-iam-authenticator", ".boto"), []string{"AWS_", "BOTO_"}}
	case name == "gcloud" || name == "gke-gcloud-auth-plugin":
		store = loginStore{slices.Concat(
			in("CLOUDSDK_CONFIG", ".config/gcloud", "active_config", "configurations", "credentials.db", "application_default_credentials.json"),
			in("", "", ".kube/gke_gcloud_auth_plugin_cache"),
			// The plugin's cache lies beside the kubeconfig that KUBECONFIG names.
			besideEach(filepath.SplitList(p.variable("KUBECONFIG")), "gke_gcloud_auth_plugin_cache"),
		), []string{"CLOUDSDK_AUTH_", "GOOGLE_"}}
	// The OIDC plugin of the same name has no such flag, and may keep its login in a keyring.
	case name == "kubelogin" && slices.ContainsFunc(p.call.Args, func(word string) bool { return strings.HasPrefix(word, "--server-id") }):
		store = loginStore{slices.Concat(
			in("AZURE_CONFIG_DIR", ".azure", "azureProfile.json", "config", "clouds.config",
				"msal_token_cache.json", "msal_token_cache.bin", "service_principal_entries.json", "service_principal_entries.bin"),
			in("AZD_CONFIG_DIR", ".azd", "auth.json", "config.json"),
			in("KUBECACHEDIR", ".kube/cache", ".", "kubelogin"),
			p.flagValues("--cache-dir", "--token-cache-dir"),
		), []string{"AZURE_CLIENT_", "AZURE_FEDERATED_", "AAD_", "ARM_"}}
	default:
		return store, false
	}
	return store, home != ""
}

// loginState is a digest of the files that hold the plugin's login. It is not known for a plugin whose login may be anywhere else.
func (p *plugin) loginState() (digest string, known bool) {
	store, known := p.loginStore()
	for _, pair := range slices.Concat(os.Environ(), p.call.Env) {
		name, value, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(store.variablePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			store.paths = append(store.paths, strings.Replace(value, "~/", p.variable("HOME")+"/", 1))
		}
	}
	sums := map[string][sha256.Size]byte{}
	for _, path := range store.paths {
		for _, file := range regularFiles(p.resolve(path)) {
			// A file counts by its content: the programs write some of them again on every run.
			content, err := text.ReadFile(file, maxLoginFileBytes)
			sums[file] = sha256.Sum256(content)
			known = known && (err == nil || errors.Is(err, fs.ErrNotExist)) && !delegatedLogin.Match(content)
		}
	}
	return helper.Digest(sums), known
}

// regularFiles returns the path if it is a file, and the files in it if it is a folder.
func regularFiles(path string) []string {
	paths := []string{path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(path, entry.Name()))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isRegular(path) })
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func besideEach(paths []string, name string) (beside []string) {
	for _, path := range paths {
		beside = append(beside, filepath.Join(filepath.Dir(path), name))
	}
	return beside
}

// variable returns a value of the plugin's environment.
func (p *plugin) variable(name string) string {
	for _, pair := range slices.Backward(p.call.Env) {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return os.Getenv(name)
}

func (p *plugin) flagValues(flags ...string) (values []string) {
	for i, word := range p.call.Args {
		if flag, value, joined := strings.Cut(word, "="); joined && slices.Contains(flags, flag) {
			values = append(values, value)
		} else if i > 0 && slices.Contains(flags, p.call.Args[i-1]) {
			values = append(values, word)
		}
	}
	return values
}
