package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/module_utils/ansible"
)

// Without these characters a hash cannot spell a word.
var consonants = strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t")

// AppendHash adds a hash of a ConfigMap's or Secret's data to its name, and reports whether the
// object is of those kinds. The names equal those of kubernetes.core, even where those ignore a field, because
// workloads refer to them.
func AppendHash(task *ansible.Task, object *unstructured.Unstructured) bool {
	kind := object.GetKind()
	if kind != "ConfigMap" && kind != "Secret" {
		return false
	}
	field := func(key string) any {
		if value, ok := object.Object[key]; ok {
			return value
		}
		return ""
	}
	nameKey, name, rename := "name", object.GetName(), object.SetName
	if name == "" {
		nameKey, name, rename = "generateName", object.GetGenerateName(), object.SetGenerateName
	}
	content := fmt.Sprintf(`{"data":%s,"kind":%q,%q:%s`, asciiJSON(field("data")), kind, nameKey, asciiJSON(name))
	if kind == "Secret" {
		content += `,"type":` + asciiJSON(field("type"))
	}
	for _, key := range []string{"stringData", "binaryData"} {
		if object.Object[key] != nil {
			task.Warn("%s %s: the hash in its name does not cover %s, so a change there keeps the name. Use data.", kind, name, key)
		}
	}
	sum := sha256.Sum256([]byte(content + "}"))
	rename(name + "-" + consonants.Replace(hex.EncodeToString(sum[:5])))
	return true
}

// asciiJSON writes compact JSON byte for byte as Python does.
func asciiJSON(value any) string {
	var plain, out strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON or YAML
	for _, unit := range utf16.Encode([]rune(strings.TrimSuffix(plain.String(), "\n"))) {
		if unit <= '~' {
			out.WriteRune(rune(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
