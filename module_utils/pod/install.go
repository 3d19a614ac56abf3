package pod

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"
)

// installation is the writes of an upload. Files are unpacked into a staging folder beside their
// places, which keeps them on the same volume, and are renamed only once all have arrived.
type installation struct {
	root             string
	written, remoded []item
	stage            string
}

// run reports whether the container may have changed, also when it fails.
func (n *installation) run(ctx context.Context, c Container) (touched bool, err error) {
	n.stage = temporaryName()
	signs := &Capture{Name: "the copy's output", Limit: maxVerdictBytes}
	var archive func(io.Writer) error
	if len(n.staged()) > 0 {
		archive = n.archive
	}
	err = c.run(ctx, n.script(), archive, signs)
	return signs.String() != "" || err != nil && !FileTrouble(err) && !NotStarted(err), err
}

func (n *installation) staged() []item {
	return slices.DeleteFunc(slices.Clone(n.written), func(it item) bool { return it.kind == folder })
}

// stagedName is where an item is until it is complete.
func (n *installation) stagedName(it item) string {
	if it.kind == folder {
		return it.name
	}
	return path.Join(path.Dir(it.name), n.stage, path.Base(it.name))
}

// endMark is the archive's last member: some tars take an archive that is cut short for a whole one.
func (n *installation) endMark() string {
	parent := "."
	// The root may be read-only, with a volume below it.
	if i := slices.IndexFunc(n.written, func(it item) bool { return it.kind != folder }); i >= 0 {
		parent = path.Dir(n.written[i].name)
	}
	return path.Join(parent, n.stage+".end")
}

// script prints a line whenever it has changed something, or is about to.
func (n *installation) script() *script {
	var s script
	s.add(`umask 022; [ -d %[1]s ] || { mkdir -p %[1]s; echo; }; cd -P %[1]s`, operand(n.root))
	folders := slices.DeleteFunc(slices.Clone(n.written), func(it item) bool { return it.kind != folder })
	staged := n.staged()
	byFolder := n.group(staged, func(it item) string { return path.Dir(it.name) })
	var made, stages []string
	for _, it := range folders {
		made = append(made, it.name)
	}
	for parent := range byFolder {
		stages = append(stages, path.Join(parent, n.stage))
	}
	var cleanup, undo script
	cleanup.each("rm -rf", append(stages, n.endMark()), "")
	// A second try would take a new, empty destination for a folder to copy into.
	childrenFirst := slices.Clone(made)
	slices.Reverse(childrenFirst)
	undo.each("rmdir", childrenFirst, "2>/dev/null || :")
	if slices.Contains(made, ".") {
		undo.add(`rmdir "$PWD" 2>/dev/null || :`)
	}
	s.define("clean", cleanup)
	s.define("undo", undo)
	s.add("trap 'clean; undo' EXIT")
	// Nobody else may enter a new folder until it has its own mode.
	s.each("(umask 077; mkdir -p", made, "); echo")
	if len(staged) > 0 {
		s.each("mkdir -m 700", stages, "")
		s.add(`(umask 0; tar -xomf -); [ -f %s ] || die 'the archive arrived incomplete'`, operand(n.endMark()))
	}
	n.giveAway(&s, staged)
	s.add("echo")
	for _, parent := range slices.Sorted(maps.Keys(byFolder)) {
		s.each("mv -f", byFolder[parent], quote(operand(parent)+"/"))
	}
	// A folder's own mode may forbid removing its staging folder.
	s.add("clean; trap - EXIT")
	modes := map[string][]string{}
	for _, it := range slices.Concat(n.remoded, folders) {
		mode := fmt.Sprintf("chmod %o", uint32(it.mode))
		modes[mode] = append(modes[mode], it.name)
	}
	for command, names := range modes {
		s.each(command, names, "")
	}
	n.giveAway(&s, folders)
	return &s
}

// giveAway sets owners where the container's user may, as tar does.
func (n *installation) giveAway(s *script, items []item) {
	for owner, names := range n.group(items, func(it item) string { return it.owner }) {
		if owner != "" {
			s.each("chown -h "+quote(owner), names, "2>/dev/null || :")
		}
	}
}

func (n *installation) group(items []item, key func(item) string) map[string][]string {
	groups := map[string][]string{}
	for _, it := range items {
		groups[key(it)] = append(groups[key(it)], n.stagedName(it))
	}
	return groups
}

func (n *installation) archive(to io.Writer) error {
	archive := tar.NewWriter(to)
	for _, it := range n.staged() {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: n.stagedName(it), Mode: int64(it.mode), Size: it.size, ModTime: time.Now(), Format: tar.FormatGNU}
		if it.kind == symlink {
			header.Typeflag, header.Linkname = tar.TypeSymlink, it.target
		}
		err := archive.WriteHeader(header)
		if err == nil && it.kind == file {
			err = it.write(archive)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.WriteHeader(&tar.Header{Name: n.endMark(), Mode: 0o600, Format: tar.FormatGNU}), archive.Close())
}
