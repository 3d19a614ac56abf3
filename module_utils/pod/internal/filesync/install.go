package filesync

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"kubego/module_utils/pod/internal/transport"
)

// maxProgressBytes bounds the output of an installation's script, which is a few empty lines.
const maxProgressBytes = 1 << 20

// installation is the writes of an upload. Files are unpacked into a staging folder beside their
// places, which keeps them on the same volume, and are renamed only once all have arrived.
type installation struct {
	root string
	// isNew says that root is a folder to be made by this upload.
	isNew             bool
	written, chmodded []item
	stage             string
}

// run reports whether the container may have changed, also when it fails.
func (n *installation) run(ctx context.Context, c Shell) (touched bool, err error) {
	n.stage = temporaryName()
	progress := &transport.Capture{Name: "the copy's output", Limit: maxProgressBytes}
	var archive func(io.Writer) error
	if len(n.staged()) > 0 {
		archive = n.archive
	}
	err = c.run(ctx, n.script(), archive, progress)
	if failure, ok := errors.AsType[*scriptError](err); ok && failure.code == destinationAppearedCode {
		return progress.String() != "", fmt.Errorf("%s: cannot write in %s: %w", c, n.root, errDestinationAppeared)
	}
	return progress.String() != "" || err != nil && !IsFileError(err) && !transport.NotStarted(err), err
}

func (n *installation) staged() []item {
	return slices.DeleteFunc(slices.Clone(n.written), func(it item) bool { return it.kind == folder })
}

// stagedName is where an item is until it is complete.
func (n *installation) stagedName(it item) string {
	if it.kind == folder || n.isNew {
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

// destinationAppearedCode is the script's exit code for errDestinationAppeared. No tool that it runs uses it.
const destinationAppearedCode = 75

// script prints a line whenever it has changed something, or is about to.
func (n *installation) script() *script {
	var s script
	s.add("umask 022")
	folders := slices.DeleteFunc(slices.Clone(n.written), func(it item) bool { return it.kind != folder })
	var made []string
	for _, it := range folders {
		made = append(made, it.name)
	}
	if n.isNew {
		n.fillNewFolder(&s, made)
	} else {
		n.fillExistingFolder(&s, made)
	}
	modes := map[string][]string{}
	for _, it := range slices.Concat(n.chmodded, folders) {
		mode := fmt.Sprintf("chmod %o", uint32(it.mode))
		modes[mode] = append(modes[mode], it.name)
	}
	for command, names := range modes {
		s.each(command, names, "")
	}
	n.chown(&s, folders)
	return &s
}

// fillNewFolder fills the root inside a staging folder and then moves it out, because a rerun or another
// fork would take a half-made one for a folder to copy into. The root keeps its name, as not every mv has -T.
func (n *installation) fillNewFolder(s *script, made []string) {
	parent, name := path.Split(trimFolderSuffix(n.root))
	enter(s, parent)
	s.add(`final=$PWD/%s; stage=$PWD/%s; trap 'cd /; rm -rf "$stage"' EXIT`, name, n.stage)
	s.add(`(umask 077; mkdir "$stage" "$stage"/%[1]s); cd "$stage"/%[1]s`, name)
	s.each("(umask 077; mkdir -p", made, ")")
	n.unpack(s)
	s.each("rm -f", []string{n.endMark()}, "")
	s.add(`mv "$PWD" "${stage%%/*}/" || { [ ! -d "$final" ] || exit %s; exit 1; }`, strconv.Itoa(destinationAppearedCode))
	s.add(`echo; cd "$final"; rmdir "$stage"; trap - EXIT`)
}

// fillExistingFolder unpacks each folder's files into a staging folder inside it, and then moves them out.
func (n *installation) fillExistingFolder(s *script, made []string) {
	enter(s, n.root)
	byFolder := n.group(n.staged(), func(it item) string { return path.Dir(it.name) })
	var stages []string
	for parent := range byFolder {
		stages = append(stages, path.Join(parent, n.stage))
	}
	childrenFirst := slices.Clone(made)
	slices.Reverse(childrenFirst)
	var cleanup, undo script
	cleanup.each("rm -rf", append(stages, n.endMark()), "")
	undo.each("rmdir", childrenFirst, "2>/dev/null || :")
	s.define("clean", cleanup)
	s.define("undo", undo)
	s.add("trap 'clean; undo' EXIT")
	// Nobody else may enter a new folder until it has its own mode.
	s.each("(umask 077; mkdir -p", made, "); echo")
	s.each("mkdir -m 700", stages, "")
	n.unpack(s)
	s.add("echo")
	for _, parent := range slices.Sorted(maps.Keys(byFolder)) {
		s.each("mv -f", byFolder[parent], quote(operand(parent)+"/"))
	}
	// A folder's own mode may forbid removing its staging folder.
	s.add("clean; trap - EXIT")
}

// enter changes to a folder, and first makes it if it is missing.
func enter(s *script, folder string) {
	s.add(`[ -d %[1]s ] || { mkdir -p %[1]s; echo; }; cd -P %[1]s`, operand(folder))
}

func (n *installation) unpack(s *script) {
	if staged := n.staged(); len(staged) > 0 {
		s.add(`(umask 0; tar -xomf -); [ -f %s ] || die 'the archive arrived incomplete'`, operand(n.endMark()))
		n.chown(s, staged)
	}
}

// chown sets owners where the container's user may, as tar does.
func (n *installation) chown(s *script, items []item) {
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
