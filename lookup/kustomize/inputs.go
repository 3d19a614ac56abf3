package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/manifest"
	"kubego/module_utils/retry"
	"kubego/module_utils/text"
)

// maxBytes bounds one file or download, and a program's output, by what the k8s module takes.
const maxBytes = manifest.MaxBytes

// inputs is the disk and the web as kustomize sees them: within limits of size and time, and
// with no login in a URL that it would hand to a program.
type inputs struct {
	filesys.FileSystem
	ctx     context.Context
	task    *ansible.Task
	logins  *logins
	web     http.RoundTripper
	timeout time.Duration

	read [][]byte
	// expectsKustomization says that the next file is a folder's kustomization. Any other file of that name is a generator's data.
	expectsKustomization bool
	// refusal is kept because kustomize goes on to try the name as a folder or a repository, and may report only that.
	refusal error
}

// CleanedAbs implements filesys.FileSystem. Kustomize calls it on each folder that it is about to build.
func (in *inputs) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	folder, file, err := in.FileSystem.CleanedAbs(path)
	in.expectsKustomization = in.expectsKustomization || err == nil && file == ""
	return folder, file, err
}

// ReadFile implements filesys.FileSystem.
func (in *inputs) ReadFile(path string) ([]byte, error) {
	// Kustomize looks for files that need not exist, and tries a folder as a file first.
	if in.IsDir(path) || !in.Exists(path) {
		return in.FileSystem.ReadFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := in.readChecked(path, file)
	if err != nil || !in.expectsKustomization {
		return data, err
	}
	in.expectsKustomization = false
	if data, err = in.logins.hideAll(data); err != nil {
		return nil, in.refuse(path, err)
	}
	return data, nil
}

// RoundTrip implements http.RoundTripper.
func (in *inputs) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := retry.Within(in.ctx, in.timeout)
	defer cancel()
	// A query often carries a token, which no message may show.
	name, request := request.URL.Scheme+"://"+request.URL.Host+request.URL.Path, request.Clone(ctx)
	in.logins.authorize(request)
	in.task.Conceal(ansible.URLTokens(request.URL.String())...)
	in.task.Conceal(ansible.URLPasswords(request.URL.String())...)
	response, err := in.web.RoundTrip(request)
	if err != nil {
		return nil, in.refuse(name, cmp.Or(context.Cause(ctx), err))
	}
	defer response.Body.Close()
	data, err := in.readChecked(name, response.Body)
	if err != nil {
		return nil, err
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(data))
	return &whole, nil
}

var alias = regexp.MustCompile(`[:,\[-]\s*\*\S`)

// readChecked reads a file or a download, and refuses one that is too large or whose YAML aliases expand too far.
func (in *inputs) readChecked(name string, source io.Reader) ([]byte, error) {
	data, err := text.ReadAll(source, maxBytes)
	if err != nil {
		return nil, in.refuse(name, err)
	}
	// Kustomize expands aliases with no limit. Other complaints are left to it: the file need not be YAML.
	if bytes.ContainsRune(data, '&') && alias.Match(data) {
		if _, err := manifest.Dictionaries("its YAML", data); err != nil && strings.Contains(err.Error(), "aliases expand") {
			return nil, in.refuse(name, err)
		}
	}
	in.read = append(in.read, data)
	return data, nil
}

func (in *inputs) refuse(name string, cause error) error {
	in.refusal = fmt.Errorf("%s: %w", name, cause)
	return in.refusal
}

// concealSecrets keeps the Secrets that were read out of messages. Kustomize quotes a whole generator that it cannot use.
func (in *inputs) concealSecrets() {
	for _, data := range in.read {
		documents, _ := manifest.Dictionaries("", data)
		for _, document := range documents {
			in.task.Conceal(diff.SecretValues(document)...)
			generators, _ := document["secretGenerator"].([]any)
			for _, generator := range generators {
				fields, _ := generator.(map[string]any)
				literals, _ := fields["literals"].([]any)
				for _, literal := range literals {
					pair := fmt.Sprint(literal)
					in.task.Conceal(pair[strings.Index(pair, "=")+1:])
				}
			}
		}
	}
}
