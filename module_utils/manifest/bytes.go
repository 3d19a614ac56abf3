package manifest

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"kubego/internal/nested"
)

// encodeBytes deals with values that are not UTF-8, which JSON would alter. Those in a Secret's
// stringData move to its data. The API can carry no others.
func encodeBytes(document Document) error {
	plain := nested.Map(document.Object, "stringData")
	for key, value := range plain {
		if content, _ := value.(string); isKind(document, "secret") && !utf8.ValidString(content) {
			document.Object["data"] = nested.With(nested.Map(document.Object, "data"), base64.StdEncoding.EncodeToString([]byte(content)), key)
			delete(plain, key)
		}
	}
	path, found := findBytes(document.Object)
	if !found {
		return nil
	}
	advice := "encode it, as with the b64encode filter"
	if isKind(document, "configmap") {
		advice = "put it in binaryData, with the b64encode filter"
	}
	return fmt.Errorf("%s: %q is not UTF-8, which the API cannot carry; %s", document.Origin, strings.TrimPrefix(path, "."), advice)
}

func findBytes(value any) (path string, found bool) {
	for key, item := range nested.Map(value) {
		if path, found := findBytes(item); found || !utf8.ValidString(key) {
			return "." + key + path, true
		}
	}
	for i, item := range nested.Get[[]any](value) {
		if path, found := findBytes(item); found {
			return fmt.Sprintf("[%d]%s", i, path), true
		}
	}
	return "", !utf8.ValidString(nested.Get[string](value))
}

// isKind takes a core kind's name in lower case, which a task may also give as a plural.
func isKind(document Document, kind string) bool {
	return document.GetAPIVersion() == "v1" && strings.TrimSuffix(strings.ToLower(document.GetKind()), "s") == kind
}
