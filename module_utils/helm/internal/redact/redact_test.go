package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/ansible"
)

func TestAValueReadsAsItsPath(t *testing.T) {
	type tree = map[string]any
	task, redactor := ansible.NewTask(""), &Redactor{}
	task.Secret("credential")
	redactor.AddValues(tree{
		"image": tree{"tag": "1.2.3", "full": "1.2.3-alpine"}, "env": []any{tree{"port": 8080.0}}, "notes": tree{"a.b/c": "first\nsecond"},
		"a": "twice", "b": "twice", "c": "often", "d": "often", "e": "often", "f": "often",
		"password": "password", "login": "credential", "name": "shop",
	})
	redactor.AddSecret(tree{"apiVersion": "v1", "kind": "Secret", "stringData": tree{"key": "generated"}})
	redactor.Allow("shop-web")
	redactor.Apply(task)
	for message, want := range map[string]string{
		"bad 1.2.3":    "bad <value of image.tag>",
		"MS4yLjM=":     "<value of image.tag>",
		"1.2.3-alpine": "<value of image.full>",
		"8080":         "<value of env[0].port>",
		"second":       `<value of notes.a\.b/c>`,
		"twice":        "<value of a or b>",
		"often":        "<value of c or d or others>",
		"password":     ansible.Stars,
		"credential":   ansible.Stars,
		"generated":    ansible.Stars,
		"shop":         "shop",
	} {
		assert.Equal(t, want, task.Scrub(message))
	}
}
