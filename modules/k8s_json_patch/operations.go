package k8sjsonpatch

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// maxReplayed bounds the work of finding the operation at fault, in bytes of JSON.
const maxReplayed = 64 << 20

// operands has what each operation needs beside its path.
var operands = map[string]string{"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}

// checkOperations matters because the server takes a missing value for null.
func checkOperations(operations []map[string]any) error {
	for i, operation := range operations {
		name, _ := operation["op"].(string)
		operand, known := operands[name]
		if !known {
			return fmt.Errorf("patch: operation %d needs an op: add, remove, replace, move, copy or test", i+1)
		}
		if path, ok := operation["path"].(string); !ok || path != "" && !strings.HasPrefix(path, "/") {
			return fmt.Errorf("patch: operation %d needs a path that starts with /, such as /spec/replicas", i+1)
		}
		if _, given := operation[operand]; !given {
			return fmt.Errorf("patch: operation %d (%s) needs %q", i+1, name, operand)
		}
	}
	return nil
}

// failingOperation names the operation that does not apply to live, if the HTTP status of the refusal
// allows for one. The server says only that one does not apply.
func failingOperation(live *kube.Object, operations []map[string]any, status int) string {
	if status != http.StatusUnprocessableEntity {
		return ""
	}
	document, err := json.Marshal(live.Object)
	for i, budget := 0, maxReplayed; err == nil && i < len(operations) && budget > 0; i++ {
		var patch jsonpatch.Patch
		encoded, _ := json.Marshal(operations[i : i+1])
		if patch, err = jsonpatch.DecodePatch(encoded); err != nil {
			break
		}
		if document, err = patch.Apply(document); err != nil {
			cause := "finds no such path (write a / in a key as ~1)"
			if operations[i]["op"] == "test" {
				cause = "does not hold"
			}
			return fmt.Sprintf("operation %d (%s %s) %s: ", i+1, operations[i]["op"], operations[i]["path"], cause)
		}
		budget -= len(document)
	}
	return ""
}

// applyLocally returns what the operations should make of an object, or nil if they do not apply to it.
func applyLocally(object *kube.Object, operations []map[string]any) (expected map[string]any) {
	var patch jsonpatch.Patch
	encoded, err := json.Marshal(operations)
	if err == nil {
		patch, err = jsonpatch.DecodePatch(encoded)
	}
	if err == nil {
		encoded, err = json.Marshal(object.Object)
	}
	if err == nil {
		encoded, err = patch.Apply(encoded)
	}
	if err != nil || utiljson.Unmarshal(encoded, &expected) != nil {
		return nil
	}
	return expected
}

// concealValues keeps what a patch puts into a Secret out of messages.
func concealValues(task *ansible.Task, operations []map[string]any) {
	for _, operation := range operations {
		data, whole := operation["value"].(map[string]any)
		if !whole {
			data = map[string]any{"": operation["value"]}
		}
		task.Conceal(diff.SecretValues(map[string]any{"kind": "Secret", "data": data})...)
	}
}
