package k8sexec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommandIsSplitAndArgvIsNot(t *testing.T) {
	for _, o := range []options{{Command: new(`sh -c 'echo $A' ""`)}, {Argv: []string{"sh", "-c", "echo $A", ""}}} {
		argv, err := o.words()
		require.NoError(t, err)
		assert.Equal(t, []string{"sh", "-c", "echo $A", ""}, argv)
	}
}

func TestRefusedCommands(t *testing.T) {
	for _, c := range []struct {
		options options
		refusal string
	}{
		{options{}, "missing required arguments: command"},
		{options{Command: new("echo 'a")}, "No closing quotation"},
		{options{Command: new(" ")}, "the command is empty"},
		{options{Argv: []string{}}, "the command is empty"},
		{options{Argv: []string{"", "a"}}, "the command is empty"},
	} {
		_, err := c.options.words()
		assert.ErrorContains(t, err, c.refusal)
	}
}
