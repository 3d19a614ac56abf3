package ansible

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/text"
)

const (
	maxFileBytes = 64 << 20
	// maxDiffBytes is the default of Ansible's max_diff_size.
	maxDiffBytes = 104448
)

// File is a file that a task writes, on the host where the module runs.
type File struct {
	// Path may be a symbolic link to the file, which then stays a link. The folder must exist.
	Path string
	FileOptions
	// Private keeps the content out of the diff, and gives a new file the mode 0600 unless Mode is set.
	Private bool
}

// WriteFile gives a file its content, mode and owner, and reports whether any of them differed. If so, it marks
// the task as changed and adds a diff. The file is replaced atomically, and in check mode it is left alone.
func (t *Task) WriteFile(file File, content []byte) (changed bool, err error) {
	if content == nil {
		content = []byte{}
	}
	return t.EditFile(file, func([]byte) ([]byte, error) { return content, nil })
}

// EditFile is WriteFile for content that depends on what the file has. Edit gets nil for a file that does not
// exist, and returns nil to leave the content as it is, or the file absent.
//
// The folder is locked meanwhile, so that tasks which run side by side lose no edit. Edit must not write to it.
func (t *Task) EditFile(file File, edit func(old []byte) ([]byte, error)) (changed bool, err error) {
	if file.Path == "" {
		return false, errors.New("the path of the file is empty")
	}
	if !t.CheckMode {
		unlock, err := atomicfile.Lock(file.Path)
		if err == nil {
			defer unlock()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	old, info, err := readRegular(file.Path)
	if err != nil {
		return false, err
	}
	content, err := edit(bytes.Clone(old))
	if err != nil || content == nil && info == nil {
		return false, err
	}
	change, err := t.compareAttributes(file, info)
	if err != nil {
		return false, err
	}
	rewrite := content != nil && (info == nil || !bytes.Equal(old, content))
	switch {
	case info == nil:
		err = t.createFile(file.Path, content, change.wanted)
	case !rewrite && len(change.after) == 0:
		return false, nil
	case t.CheckMode:
	case rewrite:
		err = atomicfile.Replace(file.Path, content, change.wanted)
	default:
		err = setAttributes(file.Path, change.wanted)
	}
	if err != nil {
		return false, err
	}
	t.SetChanged()
	if rewrite && t.DiffMode {
		t.AddDiff(t.contentDiff(file, old, content))
	}
	if len(change.after) > 0 {
		t.AddDiff(Diff{Before: change.before, After: change.after, BeforeHeader: file.Path, AfterHeader: file.Path})
	}
	return true, nil
}

// readRegular returns nothing at all for a file that does not exist.
func readRegular(path string) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, err := os.Readlink(path); err == nil {
			return nil, nil, fmt.Errorf("%s is a link to %s, which does not exist: create that, or remove the link", path, target)
		}
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is a folder, a device or a pipe: name a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	content, err := text.ReadAll(file, maxFileBytes)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return content, info, nil
}

func (t *Task) createFile(path string, content []byte, attributes atomicfile.Attributes) error {
	if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		return t.lacks(fmt.Errorf("cannot write %s: the folder %s does not exist", path, filepath.Dir(path)))
	}
	if t.CheckMode {
		return nil
	}
	return atomicfile.Replace(path, content, attributes)
}

// lacks makes only a warning of an error in check mode, where an earlier task may have been about to create what is missing.
func (t *Task) lacks(err error) error {
	if !t.CheckMode {
		return fmt.Errorf("%w; create it first", err)
	}
	t.Warn("A real run fails unless an earlier task creates what is missing: %v.", err)
	return nil
}

func (t *Task) contentDiff(file File, before, after []byte) Diff {
	diff := Diff{BeforeHeader: file.Path, AfterHeader: file.Path}
	isText := func(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }
	var reason string
	switch {
	case file.Private:
		reason = "private"
	case max(len(before), len(after)) > maxDiffBytes:
		reason = "too long to show"
	case !isText(before) || !isText(after):
		reason = "not text"
	default:
		// Unlike the masking of results, Scrub also finds a secret that the file's format has escaped.
		diff.Before, diff.After = t.Scrub(string(before)), t.Scrub(string(after))
		return diff
	}
	diff.Before, diff.After = "", "(the content changes, and is "+reason+")\n"
	return diff
}
