package pod

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// Copy copies files and folders to or from a container, and writes only what differs. It honours
// the task's check mode, and records on the task what it changes.
type Copy struct {
	Task      *ansible.Task
	Container Container
	// NoPreserve leaves out owners and modes: what exists keeps its own.
	NoPreserve bool
}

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

// place is what one end of a copy holds, with links followed.
type place struct {
	kind string
	// names are those in a folder.
	names []string
}

func localPlace(path string) (place, error) {
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		return place{kind: missing}, nil
	} else if err != nil {
		return place{}, err
	}
	found := place{kind: kindOf(info.Mode())}
	if info.IsDir() {
		// A folder may be writable but not readable.
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			found.names = append(found.names, entry.Name())
		}
	}
	return found, nil
}

// describe adds commands that print the place at a path, for readPlace.
func (s *script) describe(path string) {
	s.add(`p=%s; if [ -d "$p" ]; then printf 'folder\000'; for f in "$p"/* "$p"/.[!.]* "$p"/..?*; do `+
		`if [ -e "$f" ] || [ -L "$f" ]; then printf '%%s\000' "${f##*/}"; fi; done; `+
		`elif [ -f "$p" ]; then printf 'file\000'; elif [ -e "$p" ]; then printf 'special file\000'; else printf 'missing\000'; fi; printf '\000'`,
		operand(path))
}

func readPlace(from *bufio.Reader) (found place, err error) {
	for {
		word, err := from.ReadSlice(0)
		switch {
		case err != nil:
			return found, fmt.Errorf("the container's shell gave an unreadable answer: %w", err)
		case len(word) == 1:
			return found, nil
		case found.kind == "":
			found.kind = string(word[:len(word)-1])
		default:
			found.names = append(found.names, string(word[:len(word)-1]))
		}
	}
}

// goesInside reports whether a source lands in the destination under its own name, as with cp -r.
// Unlike cp it knows an earlier copy of a folder, by its holding no name that the source lacks:
// otherwise a second run would put the folder inside the first run's result.
func goesInside(sourcePath string, source place, destinationPath string, destination place) bool {
	if source.kind != folder {
		return destination.kind == folder || strings.HasSuffix(destinationPath, "/")
	}
	name := sourcePath[strings.LastIndex(sourcePath, "/")+1:]
	if destination.kind != folder || name == "" || name == "." || name == ".." {
		return false
	}
	held := slices.DeleteFunc(slices.Clone(destination.names), func(name string) bool { return strings.HasPrefix(name, temporaryPrefix) })
	if len(held) == 0 {
		return len(source.names) > 0
	}
	own := slices.Sorted(slices.Values(source.names))
	return slices.Equal(held, []string{name}) || slices.ContainsFunc(held, func(name string) bool {
		_, found := slices.BinarySearch(own, name)
		return !found
	})
}

// clash refuses to put a folder in the place of anything else, or the other way round.
func clash(path, found, wanted string) error {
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
