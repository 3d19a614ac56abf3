package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/text"
)

// Other complaints of the YAML parser quote the text.
var harmlessComplaint = regexp.MustCompile(`^yaml: (line \d+: .*|document contains excessive aliasing|exceeded max depth.*)$`)

// parseValues reads the first document that is not empty, and calls more if there are others.
func parseValues(data []byte, more func()) (values map[string]any, err error) {
	if data, err = text.Decode(data); err != nil {
		return nil, err
	}
	for decoder := yamlv2.NewDecoder(bytes.NewReader(data)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil && harmlessComplaint.MatchString(err.Error()) {
			return nil, err
		} else if err != nil {
			return nil, errors.New("it is not valid YAML; quote a value that starts with *, ! or {{")
		}
		if document != nil && values != nil {
			more()
		} else if document != nil {
			if values, err = valuesOf(document); err != nil {
				return nil, err
			}
		}
	}
}

// weight is a document's size with its aliases expanded. The parser limits only how many there are.
func weight(document any) (size int) {
	switch typed := document.(type) {
	case string:
		return len(typed)
	case []any:
		for _, item := range typed {
			size += weight(item)
		}
	case map[any]any:
		for key, item := range typed {
			size += weight(key) + weight(item)
		}
	}
	return size + 1
}

func valuesOf(document any) (values map[string]any, err error) {
	if weight(document) > maxValuesBytes {
		return nil, fmt.Errorf("with its aliases expanded, %w", text.TooLarge(maxValuesBytes))
	}
	data, err := yamlv2.Marshal(document)
	if err == nil {
		data, err = yaml.YAMLToJSON(data)
	}
	if err == nil && text.CheckJSONDepth(data) != nil {
		return nil, text.ErrTooDeep
	}
	if err != nil || json.Unmarshal(data, &values) != nil {
		return nil, errors.New("it is not a dictionary that JSON can hold")
	}
	return values, nil
}
