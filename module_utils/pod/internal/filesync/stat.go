package filesync

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"kubego/module_utils/pod/internal/transport"
)

const (
	// maxListBytes bounds a container's list of files: room for about a million.
	maxListBytes = 256 << 20
	listName     = "the container's list of files"
)

// remoteState is what a container has at a path.
type remoteState struct {
	state
	owner string
	// content is a file's SHA-256, or a link's target.
	content string
}

// statAll finds what the container has in the items' places, and reads no other file.
func (c Shell) statAll(ctx context.Context, root string, items []item) (map[string]remoteState, error) {
	var s script
	s.add(`cd -P %s`, operand(root))
	// Hashing a pipe or a device would never end.
	s.add(`sums() { for f do shift; if [ -f "$f" ] && [ ! -L "$f" ]; then set -- "$@" "$f"; fi; done; [ $# = 0 ] || sha256sum "$@"; }`)
	batches := batchesOf(items)
	for _, batch := range batches {
		names := make([]string, len(batch))
		for i, it := range batch {
			names[i] = it.name
		}
		// A link to a folder serves as that folder.
		tools := map[string][2]string{file: {"stat", "sums"}, symlink: {"stat", "readlink"}, folder: {"stat -L", ":"}}[batch[0].kind]
		s.each(tools[0]+` -c '%f %u:%g %n'`, names, `2>/dev/null || :; printf '\000'`)
		s.each(tools[1], names, `2>/dev/null || :; printf '\000'`)
	}
	answer := &transport.Capture{Name: listName, Limit: maxListBytes}
	if err := c.read(ctx, &s, answer); err != nil {
		return nil, err
	}
	sections := strings.SplitN(answer.String(), "\x00", 2*len(batches)+2)
	if len(sections) != 2*len(batches)+1 {
		return nil, fmt.Errorf("%s: its shell gave an unreadable list of files", c)
	}
	found := map[string]remoteState{}
	for i, batch := range batches {
		stats, contents := linesByName(sections[2*i], batch), linesByName(sections[2*i+1], batch)
		for _, it := range batch {
			if there, ok := parseStat(stats[it.name]); ok {
				// sha256sum starts the line of an awkward name with a backslash.
				there.content, _, _ = strings.Cut(strings.TrimPrefix(contents[it.name], `\`), " ")
				if it.kind == symlink {
					there.content = strings.TrimSuffix(contents[it.name], "\n")
				}
				found[it.name] = there
			}
		}
	}
	return found, nil
}

// batchesOf groups items by kind. A link, or a name that tools print in ways of their own, is alone.
func batchesOf(items []item) (batches [][]item) {
	byKind := map[string][]item{}
	for _, it := range items {
		if it.kind == symlink || strings.ContainsAny(it.name, "\n\r\\") {
			batches = append(batches, []item{it})
		} else {
			byKind[it.kind] = append(byKind[it.kind], it)
		}
	}
	for _, kind := range []string{folder, file} {
		batches = slices.AppendSeq(batches, slices.Chunk(byKind[kind], batchSize))
	}
	return batches
}

func linesByName(section string, batch []item) map[string]string {
	if len(batch) == 1 {
		return map[string]string{batch[0].name: section}
	}
	lines := map[string]string{}
	for line := range strings.SplitSeq(section, "\n") {
		if facts, name, ok := strings.Cut(line, " ./"); ok {
			lines[name] = facts
		}
	}
	return lines
}

func parseStat(line string) (found remoteState, ok bool) {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) < 2 {
		return found, false
	}
	mode, err := strconv.ParseUint(fields[0], 16, 32)
	kind, known := map[uint64]string{syscall.S_IFREG: file, syscall.S_IFDIR: folder, syscall.S_IFLNK: symlink}[mode&syscall.S_IFMT]
	if !known {
		kind = special
	}
	return remoteState{state: state{kind, fs.FileMode(mode).Perm()}, owner: fields[1]}, err == nil
}
