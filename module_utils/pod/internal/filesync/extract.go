package filesync

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// extraction unpacks an archive that cannot be trusted. All access goes through an os.Root, and
// files take their final names only at commit.
type extraction struct {
	Copy
	// top is the destination folder. With single, the archive is one file, to be given that name.
	top, single string

	// root is nil in check mode, if top does not exist.
	root *os.Root
	// isNew says that top did not exist.
	isNew bool
	// newFolder is the temporary name, beside top, of the folder that becomes top. root is then that folder.
	newFolder   string
	temporaries *temporaries
	members     map[string]member
	pending     []pending
	// made are the new folders, until commit.
	made []string
	diff changes
}

// member is an entry of the archive that has been read.
type member struct {
	kind string
	// content is where a file's bytes are, for a hard link to it. It is empty if they are not on disk.
	content string
}

// pending is a rename to make, or with no temporary a change of mode.
type pending struct {
	name, temporary string
	mode            fs.FileMode
}

func (x *extraction) unpack(from io.Reader) error {
	x.members = map[string]member{}
	archive := tar.NewReader(from)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			if len(x.members) == 0 {
				return errors.New("its archive is empty")
			}
			return nil
		}
		if err == nil && len(x.members) == 0 {
			err = x.open()
		}
		if err == nil {
			err = x.extractMember(header, archive)
		}
		if err != nil {
			return err
		}
	}
}

// memberName returns a member's name below top. Tar lists each name once, after its folder, so nothing
// is ever written through a link.
func (x *extraction) memberName(header *tar.Header) (string, error) {
	name := path.Clean(header.Name)
	_, repeated := x.members[name]
	switch {
	case x.single != "" && len(x.members) == 0 && header.Typeflag == tar.TypeReg:
		return x.single, nil
	case !filepath.IsLocal(name):
		return "", fmt.Errorf("its archive holds %q, which is outside the destination", header.Name)
	case x.single == "" && !repeated && (x.members[path.Dir(name)].kind == folder || name == "." && header.Typeflag == tar.TypeDir):
		return name, nil
	}
	return "", fmt.Errorf("its archive holds %q, which is not part of what was asked for", header.Name)
}

func (x *extraction) extractMember(header *tar.Header, content io.Reader) error {
	name, err := x.memberName(header)
	if err != nil {
		return err
	}
	wanted := state{kindOf(header.FileInfo().Mode()), fs.FileMode(header.Mode).Perm()}
	x.members[name] = member{kind: wanted.kind}
	if wanted.kind == special || wanted.kind == symlink && !staysInside(name, header.Linkname) {
		x.Task.Warn("%q was not copied: only files, folders and links that stay inside the copy are.", name)
		return nil
	}
	found, old, err := x.lstat(name)
	if err == nil {
		err = checkReplaceable(filepath.Join(x.top, name), found.kind, wanted.kind)
	}
	if err != nil {
		return err
	}
	if wanted.kind == folder {
		// A folder that its owner cannot write to could not be filled.
		wanted.mode |= 0o700
	}
	// The destination itself may be /tmp, or a home.
	if found.kind == wanted.kind && (x.NoPreserve || name == ".") {
		wanted.mode = found.mode
	}
	var rewritten bool
	switch wanted.kind {
	case folder:
		rewritten, err = x.extractFolder(name, found, wanted)
	case symlink:
		rewritten, err = x.extractLink(name, found, header.Linkname)
	default:
		rewritten, err = x.extractFile(name, old, wanted.mode, header, content)
	}
	chmodded := !rewritten && wanted.kind != symlink && found.mode != wanted.mode
	if chmodded {
		x.pending = append(x.pending, pending{name: name, mode: wanted.mode})
	}
	if rewritten || chmodded {
		x.diff.add(filepath.Join(x.top, name), found, wanted, rewritten)
	}
	return err
}

// staysInside reports whether a link points into the copy. It allows ".." only at the target's start:
// later, it could follow another link and so lead elsewhere than the path suggests.
func staysInside(name, target string) bool {
	descended := false
	for part := range strings.SplitSeq(target, "/") {
		if part == ".." && descended {
			return false
		}
		descended = descended || part != ".." && part != "."
	}
	return target != "" && !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(name), target))
}

// lstat returns what is at a name, and its details if it is a file.
func (x *extraction) lstat(name string) (state, fs.FileInfo, error) {
	if x.isNew {
		return state{kind: missing}, nil, nil
	}
	info, err := x.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return state{kind: missing}, nil, nil
	case err != nil:
		return state{}, nil, err
	case info.Mode().IsRegular():
		return state{file, info.Mode().Perm()}, info, nil
	}
	return state{kindOf(info.Mode()), info.Mode().Perm()}, nil, nil
}

func (x *extraction) extractFolder(name string, found, wanted state) (made bool, err error) {
	if found.kind == folder || x.Task.CheckMode {
		return found.kind != folder, nil
	}
	if err := x.root.MkdirAll(name, wanted.mode); err != nil {
		return false, err
	}
	if x.newFolder == "" {
		x.Task.SetChanged()
		x.made = append(x.made, name)
	}
	if !x.NoPreserve {
		err = x.root.Chmod(name, wanted.mode)
	}
	return true, err
}

func (x *extraction) extractLink(name string, found state, target string) (rewritten bool, err error) {
	if found.kind == symlink {
		if old, err := x.root.Readlink(name); err != nil || old == target {
			return false, err
		}
	}
	if x.Task.CheckMode {
		return true, nil
	}
	return true, x.root.Symlink(target, x.stage(name))
}
