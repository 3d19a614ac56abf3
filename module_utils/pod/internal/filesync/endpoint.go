package filesync

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"kubego/module_utils/text"
)

// endpoint is what one end of a copy holds, with links followed.
type endpoint struct {
	kind string
	// names are those in a folder.
	names []string
}

func localEndpoint(path string) (endpoint, error) {
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		return endpoint{kind: missing}, nil
	} else if err != nil {
		return endpoint{}, err
	}
	found := endpoint{kind: kindOf(info.Mode())}
	if info.IsDir() {
		// A folder may be writable but not readable.
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			found.names = append(found.names, entry.Name())
		}
	}
	return found, nil
}

// describe adds commands that print the endpoint at a path, for readEndpoint. Absence is tested first, or a file that
// another task puts there between two tests would pass for a special one.
func (s *script) describe(path string) {
	s.add(`p=%s; if [ ! -e "$p" ]; then printf 'missing\000'; elif [ -d "$p" ]; then printf 'folder\000'; for f in "$p"/* "$p"/.[!.]* "$p"/..?*; do `+
		`if [ -e "$f" ] || [ -L "$f" ]; then printf '%%s\000' "${f##*/}"; fi; done; `+
		`elif [ -f "$p" ]; then printf 'file\000'; else printf 'special file\000'; fi; printf '\000'`,
		operand(path))
}

// readEndpoint keeps only the names that goesInside needs: those that the other end has too, and two more.
func readEndpoint(from *bufio.Reader, other endpoint) (found endpoint, err error) {
	shared, spare := map[string]bool{}, 2
	for _, name := range other.names {
		shared[name] = true
	}
	for size := 0; size <= maxListBytes; {
		word, err := from.ReadSlice(0)
		if err != nil {
			return found, fmt.Errorf("the container's shell gave an unreadable answer: %w", err)
		}
		size += len(word)
		switch name := word[:len(word)-1]; {
		case len(name) == 0:
			return found, nil
		case found.kind == "":
			found.kind = string(name)
		case shared[string(name)]:
			delete(shared, string(name))
			found.names = append(found.names, string(name))
		case spare > 0 && !strings.HasPrefix(string(name), temporaryPrefix):
			spare--
			found.names = append(found.names, string(name))
		}
	}
	return found, fmt.Errorf("%s: %w", listName, text.TooLarge(maxListBytes))
}

// goesInside reports whether a source lands in the destination under its own name, as with cp -r.
// Unlike cp it knows an earlier copy of a folder, by its holding no name that the source lacks:
// otherwise a second run would put the folder inside the first run's result.
func goesInside(sourcePath string, source endpoint, destinationPath string, destination endpoint) bool {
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
