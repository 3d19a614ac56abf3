package ansible

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARegisteredCommandRunsBesideAModuleOfItsName(t *testing.T) {
	saved := libraryCommands
	t.Cleanup(func() { libraryCommands = saved })
	Register(Command{Name: "sample", Run: func([]string) int { return 7 }})
	own := []Command{{Name: "sample", Run: func([]string) int { return 8 }}}
	assert.Equal(t, 7, dispatch([]string{"binary", "sample"}, []Module{moduleOf[sample]()}, nil))
	assert.Equal(t, 8, dispatch([]string{"binary", "sample", "-"}, nil, own))
}
