package settings

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/yaml"

	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

// ReadYAML fills one of the SDK's structs. The SDK's own reader has no limit on aliases, quotes
// the file in its errors, and sees only the first document, even an empty one.
func ReadYAML(path string, limit int64, target any) error {
	data, err := text.ReadFile(path, limit)
	if err != nil {
		return err
	}
	documents, err := manifest.Dictionaries(path, data)
	if err != nil || len(documents) == 0 {
		return err
	}
	if len(documents) > 1 {
		return fmt.Errorf("%s holds %d documents, and Helm reads only one; join them", path, len(documents))
	}
	data, err = json.Marshal(documents[0])
	if err == nil {
		// Unlike JSON's, this decoder takes a number where a string is wanted, as Helm does.
		err = yaml.Unmarshal(data, target)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
