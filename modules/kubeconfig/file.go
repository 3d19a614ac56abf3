package kubeconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

// file is a kubeconfig on disk. A missing one is empty.
type file struct {
	path    string
	exists  bool
	mode    fs.FileMode
	text    []byte
	content map[string]any
}

func read(path string) (*file, error) {
	f := &file{path: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	if f.text, err = text.ReadFile(path, kube.MaxKubeconfigBytes); err != nil {
		return nil, err
	}
	f.exists, f.mode, f.text = true, info.Mode().Perm(), bytes.ReplaceAll(f.text, []byte("\r\n"), []byte("\n"))
	// Whatever else is at the path must not be overwritten.
	if err := kube.CheckKubeconfig(path, f.text); err != nil {
		return nil, err
	}
	if f.content, err = parse(f.text); err != nil {
		return nil, fmt.Errorf("%s is not a valid kubeconfig: %w", path, err)
	}
	return f, nil
}

// parse reads as kubectl does, for which an unquoted yes is true.
func parse(data []byte) (map[string]any, error) {
	documents, err := manifest.Dictionaries("it", data)
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0], err
}

// render returns the file's text, edited to hold wanted.
func (f *file) render(wanted map[string]any) ([]byte, error) {
	switch {
	case reflect.DeepEqual(f.content, wanted):
		return f.text, nil
	case json.Valid(f.text):
		data, err := json.MarshalIndent(wanted, "", "  ")
		return append(data, '\n'), err
	}
	if f.content == nil {
		data, err := yaml.Marshal(wanted)
		return append(comments(f.text), data...), err
	}
	document, err := firstNonEmptyDocument(f.text)
	if err != nil {
		return nil, err
	}
	expandAliases(document)
	if err := rewrite(document.Content[0], f.content, wanted); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yamlnode.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, err
	}
	if again, err := parse(out.Bytes()); err != nil || !reflect.DeepEqual(again, wanted) {
		return nil, errors.New("its YAML would not keep its meaning; look for a key that is given twice")
	}
	return out.Bytes(), nil
}

// firstNonEmptyDocument returns it with the comments of the empty documents before it.
func firstNonEmptyDocument(data []byte) (*yamlnode.Node, error) {
	earlier := ""
	for decoder := yamlnode.NewDecoder(bytes.NewReader(data)); ; {
		document := &yamlnode.Node{}
		if err := decoder.Decode(document); err != nil {
			return nil, err
		}
		if len(document.Content[0].Content) > 0 {
			document.HeadComment = strings.TrimSpace(earlier + document.HeadComment)
			return document, nil
		}
		empty, err := yamlnode.Marshal(document)
		if err != nil {
			return nil, err
		}
		earlier += string(comments(empty))
	}
}

// comments returns the lines that are comments.
func comments(data []byte) (kept []byte) {
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("#")) {
			kept = append(append(kept, line...), '\n')
		}
	}
	return kept
}
