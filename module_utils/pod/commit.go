package pod

import (
	"fmt"
	"os"
	"path"
	"slices"
)

// stage returns a temporary name that commit will turn into the given one.
func (x *extraction) stage(name string) string {
	part := path.Join(path.Dir(name), temporaryName())
	x.pending = append(x.pending, pending{name: name, part: part})
	return part
}

func (x *extraction) commit() error {
	if x.diff.empty() {
		return nil
	}
	for ; !x.Task.CheckMode && len(x.pending) > 0; x.pending = x.pending[1:] {
		var err error
		if next := x.pending[0]; next.part == "" {
			err = x.root.Chmod(next.name, next.mode)
		} else {
			err = x.root.Rename(next.part, next.name)
		}
		if err != nil {
			return fmt.Errorf("cannot write in %s: %w", x.top, err)
		}
		x.Task.SetChanged()
	}
	x.made = nil
	x.diff.record(x.Task, x.top)
	return nil
}

// discard removes what was not committed.
func (x *extraction) discard() {
	for _, left := range x.pending {
		if left.part != "" {
			_ = x.root.Remove(left.part)
		}
	}
	// A second try would take a new, empty destination for a folder to copy into.
	for _, name := range slices.Backward(x.made) {
		if name == "." {
			_ = os.Remove(x.top)
		} else {
			_ = x.root.Remove(name)
		}
	}
	if x.root != nil {
		_ = x.root.Close()
	}
}
