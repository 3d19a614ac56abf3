package scaffold

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReplacementAvoidsASpace(t *testing.T) {
	for checkout, want := range map[string]string{
		"/src/kubego":            "/src/kubego",
		"/My Projects/kubego":    "../kubego",
		"/My Projects":           "..",
		"/Other Projects/kubego": "/Other Projects/kubego",
	} {
		assert.Equal(t, want, replacement("/My Projects/tools", checkout))
	}
}
