package filesync

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// open prepares the destination. A new folder is filled under a temporary name, because a rerun or
// another fork would take a half-made one for a folder to copy into.
func (x *extraction) open() (err error) {
	x.root, err = os.OpenRoot(x.top)
	x.isNew = errors.Is(err, fs.ErrNotExist)
	if err != nil && !x.isNew {
		return err
	}
	if x.Task.CheckMode {
		return nil
	}
	removeAbandoned(x.top)
	if x.single == "" {
		removeAbandoned(filepath.Dir(x.top))
	}
	switch {
	case x.isNew && x.single == "":
		return x.openNewFolder()
	case x.isNew:
		if x.root, err = x.makeRoot(x.top); err != nil {
			return err
		}
	}
	x.temporaries = newTemporaries(x.root)
	return nil
}

func (x *extraction) openNewFolder() error {
	// Dir would drop a ".." that follows a link.
	above, _ := filepath.Split(x.top)
	parent, err := x.makeRoot(cmp.Or(above, "."))
	if err != nil {
		return err
	}
	x.temporaries = newTemporaries(parent)
	x.newFolder = x.temporaries.add(".")
	if err := parent.Mkdir(x.newFolder, 0o777); err != nil {
		return fmt.Errorf("cannot write in %s: %w", parent.Name(), err)
	}
	x.root, err = parent.OpenRoot(x.newFolder)
	return err
}

// makeRoot opens a folder, and first makes it if it is missing.
func (x *extraction) makeRoot(folder string) (*os.Root, error) {
	if root, err := os.OpenRoot(folder); !errors.Is(err, fs.ErrNotExist) {
		return root, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	x.Task.SetChanged()
	return os.OpenRoot(folder)
}

// stage returns the name under which to write what commit will give the final name.
func (x *extraction) stage(name string) string {
	if x.newFolder != "" {
		return name
	}
	temporary := x.temporaries.add(path.Dir(name))
	x.pending = append(x.pending, pending{name: name, temporary: temporary})
	return temporary
}

func (x *extraction) commit() error {
	if x.diff.empty() {
		return nil
	}
	if !x.Task.CheckMode {
		if err := x.rename(); err != nil {
			return fmt.Errorf("cannot write in %s: %w", x.top, err)
		}
	}
	x.made = nil
	x.diff.record(x.Task, x.top)
	return nil
}

func (x *extraction) rename() (err error) {
	if x.newFolder != "" {
		err = x.temporaries.root.Rename(x.newFolder, filepath.Base(x.top))
		if errors.Is(err, fs.ErrExist) {
			return errDestinationAppeared
		}
		return err
	}
	for _, next := range x.pending {
		if next.temporary == "" {
			err = x.root.Chmod(next.name, next.mode)
		} else {
			err = x.root.Rename(next.temporary, next.name)
		}
		if err != nil {
			return err
		}
		x.Task.SetChanged()
	}
	return nil
}

// discard removes what was not committed.
func (x *extraction) discard() {
	if x.temporaries != nil {
		x.temporaries.remove()
		defer x.temporaries.root.Close()
	}
	for _, name := range slices.Backward(x.made) {
		_ = x.root.Remove(name)
	}
	if x.root != nil {
		_ = x.root.Close()
	}
}
