// Package filesync copies files to and from a container, by running shell scripts in it. It knows
// nothing of how their streams are carried.
package filesync

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"kubego/module_utils/ansible"
)

// Copy copies files and folders to or from a container, and writes only what differs. It honours
// the task's check mode, and records on the task what it changes.
type Copy struct {
	Task  *ansible.Task
	Shell Shell
	// NoPreserve leaves out owners and modes: what exists keeps its own.
	NoPreserve bool
}

// errDestinationAppeared says that a new folder was complete, but another copy had taken its name by then.
var errDestinationAppeared = errors.New("another program made that folder during the copy")

// againIfDestinationAppeared lets a fork that loses the race for a new folder do what it would have done had it run later.
func againIfDestinationAppeared(attempt func() error) error {
	if err := attempt(); !errors.Is(err, errDestinationAppeared) {
		return err
	}
	return attempt()
}

var folderSuffix = regexp.MustCompile(`(?s)(.)(/+\.?)+$`)

// trimFolderSuffix turns "a/" and "a/." into "a". Unlike path.Clean it keeps "..", which may follow a link.
func trimFolderSuffix(path string) string { return folderSuffix.ReplaceAllString(path, "$1") }

// The kinds of thing at a path.
const (
	missing = "missing"
	file    = "file"
	folder  = "folder"
	symlink = "link"
	special = "special file"
)

func kindOf(mode fs.FileMode) string {
	switch mode.Type() {
	case 0:
		return file
	case fs.ModeDir:
		return folder
	case fs.ModeSymlink:
		return symlink
	}
	return special
}

// checkReplaceable refuses to put a folder in the place of anything else, or the other way round.
func checkReplaceable(path, found, wanted string) error {
	if found == missing || found != special && (found == folder) == (wanted == folder) {
		return nil
	}
	return fmt.Errorf("%s is a %s, and will not be replaced by a %s", path, found, wanted)
}

// state is what a diff says of one path. It never shows content, which may be secret.
type state struct {
	kind string
	mode fs.FileMode
}

func (s state) String() string {
	if s.kind == symlink {
		return s.kind
	}
	return fmt.Sprintf("%s, mode %04o", s.kind, uint32(s.mode))
}

// changes is a copy's diff: a line for each path.
type changes struct{ before, after strings.Builder }

func (c *changes) add(path string, before, after state, rewritten bool) {
	note := ""
	if before.kind != missing {
		fmt.Fprintf(&c.before, "%s: %s\n", path, before)
		if rewritten {
			note = ", new content"
		}
	}
	fmt.Fprintf(&c.after, "%s: %s%s\n", path, after, note)
}

func (c *changes) empty() bool { return c.after.Len() == 0 }

func (c *changes) record(task *ansible.Task, header string) {
	task.SetChanged()
	task.AddDiff(ansible.Diff{Before: c.before.String(), After: c.after.String(), BeforeHeader: header, AfterHeader: header})
}
