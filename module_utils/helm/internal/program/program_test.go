package program

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestADeadlineEndsAProgramThatIgnoresSIGTERM(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _, err := Call{Path: "sh", Args: []string{"-c", "trap '' TERM; sleep 600"}}.Run(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
