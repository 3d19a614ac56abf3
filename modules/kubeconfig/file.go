package kubeconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"

	yamlnode "go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/kube"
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
func parse(data []byte) (content map[string]any, err error) {
	if data, err = yaml.YAMLToJSON(data); err == nil {
		err = text.CheckJSONDepth(data)
	}
	if err == nil {
		err = utiljson.Unmarshal(data, &content)
	}
	return content, err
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
	document, err := onlyDocument(f.text, f.content != nil)
	if err != nil {
		return nil, err
	}
	if f.content == nil {
		data, err := yaml.Marshal(wanted)
		return append(comments(f.text), data...), err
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

// onlyDocument refuses a later document with content, which kubectl does not read and an edit would drop.
func onlyDocument(data []byte, expected bool) (*yamlnode.Node, error) {
	var first *yamlnode.Node
	for decoder := yamlnode.NewDecoder(bytes.NewReader(data)); ; {
		document := &yamlnode.Node{}
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return first, nil
		case err != nil:
			return nil, err
		case first == nil && expected:
			first = document
		case document.Content[0].Tag != "!!null":
			return nil, fmt.Errorf("it has another YAML document at line %d, and kubectl reads only the first", document.Line)
		}
	}
}

// comments is all there is to keep of a file with no content.
func comments(data []byte) (kept []byte) {
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("#")) {
			kept = append(append(kept, line...), '\n')
		}
	}
	return kept
}
