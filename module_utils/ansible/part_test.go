package ansible

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPartsReachTheResultInTheOrderOfTheirMaking(t *testing.T) {
	task := NewTask("")
	task.DiffMode, task.changes.detail = true, withFields
	first, second, unchanged := task.Part("first"), task.Part("second"), task.Part("unchanged")
	for _, part := range []*Task{second, first} {
		part.SetChanged()
		part.AddChange(Change{Title: part.title})
		part.AddDiff(Diff{After: part.title})
		part.Warn("%s has hunter2", part.title)
	}
	unchanged.AddChange(Change{Title: "only tried"})
	first.Conceal("hunter2")
	second.Secret("swordfish")
	task.Warn("the whole has hunter2")

	var result struct {
		Changed  bool
		Data     string
		Warnings []string
		Diff     []Diff
	}
	require.NoError(t, json.Unmarshal(task.Render(map[string]any{"data": "a swordfish"}, nil), &result))
	assert.True(t, result.Changed)
	assert.Equal(t, "a "+Stars, result.Data)
	assert.Equal(t, []string{"the whole has " + Stars, "first has " + Stars, "second has hunter2"}, result.Warnings)
	assert.Equal(t, []Diff{{After: "first"}, {After: "second"}}, result.Diff)
	assert.Equal(t, []Change{{Title: "first"}, {Title: "second"}}, task.changes.items)
}

func TestAPartsProgressHasItsTitleAndItsMasks(t *testing.T) {
	for _, state := range []string{"waiting for hunter2", "release a/b: waiting for hunter2"} {
		task := NewTask("")
		part := task.Part("release a/b")
		part.ConcealInProgress(func(scratch *Task) { scratch.Conceal("hunter2") })
		part.Progress(0, func(context.Context) string { return state })
		assert.Equal(t, "release a/b: waiting for "+Stars+" (1m)", task.progressLine(time.Now().Add(time.Minute)))
	}
}

func TestItemsInheritTheModulesOptions(t *testing.T) {
	type item struct {
		Zone string `opt:"zone,required" aliases:"area"`
		Size int    `opt:"size" default:"1"`
	}
	var options struct {
		Items []item `opt:"items,inherits"`
		Zone  string `opt:"zone" aliases:"area"`
		Size  int    `opt:"size" default:"1"`
	}
	task := NewTask("")
	task.attachments = map[string][]Attachment{"zone": {{Path: "shared"}}, "items.1.zone": {{Path: "own"}}}
	items := []any{map[string]any{"zone": nil}, map[string]any{"zone": "south", "size": "2"}}
	require.NoError(t, task.Bind(map[string]any{"area": "north", "items": items}, &options, Rules{}))
	assert.Equal(t, []item{{"north", 1}, {"south", 2}}, options.Items)
	assert.Empty(t, task.Warnings())
	for i, path := range []string{"shared", "own"} {
		part := task.ItemPart("", "items", i)
		assert.Equal(t, i == 1, part.Given("size"))
		assert.Equal(t, path, part.Attachments("zone")[0].Path)
	}
}
