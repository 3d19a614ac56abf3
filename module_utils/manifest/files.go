package manifest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/text"
)

var extensions = []string{".yml", ".yaml", ".json"}

func (r *reader) files(task *ansible.Task, src string) error {
	paths, err := expand(src)
	if err != nil {
		return err
	}
	for _, path := range paths {
		data, err := task.ReadFile(path, MaxBytes)
		if err != nil {
			return err
		}
		if err := r.text(path, data); err != nil {
			return err
		}
	}
	return nil
}

func expand(src string) ([]string, error) {
	matches := []string{src}
	if _, err := os.Stat(src); err != nil {
		if !strings.ContainsAny(src, "*?[") {
			return nil, err
		}
		if matches, err = filepath.Glob(src); err != nil {
			return nil, fmt.Errorf("%s: %w", src, err)
		}
		// As in a shell, * does not reach editors' and tools' hidden files.
		matches = slices.DeleteFunc(matches, func(path string) bool { return isHidden(path) && !isHidden(src) })
	}
	var paths []string
	for _, match := range matches {
		if info, err := os.Stat(match); err != nil || !info.IsDir() {
			paths = append(paths, match)
			continue
		}
		// The slash makes the walk follow a link to a folder.
		root := match + string(filepath.Separator)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || path == root:
			case isHidden(path) && entry.IsDir():
				return filepath.SkipDir
			case !isHidden(path) && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s has no manifest files (%s)", src, strings.Join(extensions, ", "))
	}
	return paths, nil
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func (r *reader) url(ctx context.Context, address string, download Download) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return errors.New("src is not a valid URL")
	}
	// A query often carries a token.
	name := (&url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path}).String()
	data, err := download.fetch(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return r.text(name, data)
}

func (d Download) fetch(request *http.Request) ([]byte, error) {
	client := &http.Client{Timeout: d.Timeout, Transport: &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: d.ValidateCerts != nil && !*d.ValidateCerts}, //nolint:gosec // the user's choice
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	data, err := text.ReadAll(response.Body, MaxBytes)
	if err != nil {
		return nil, err
	}
	return text.Decode(data)
}
