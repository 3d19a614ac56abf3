package ansible

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"

	"kubego/module_utils/atomicfile"
)

// FileOptions are the options mode, owner and group. A module that writes a file embeds them, and passes them on in File.
type FileOptions struct {
	// The file's permissions, in octal and in quotes, such as `"0644"`. Without this, a file that exists keeps its own.
	Mode *fs.FileMode `opt:"mode"`
	// The user who owns the file: a name in `/etc/passwd`, or a number.
	Owner string `opt:"owner"`
	// The file's group: a name in `/etc/group`, or a number.
	Group string `opt:"group"`
}

// attributeChange has the attributes that a file must have and, for the diff, those of them that differ.
type attributeChange struct {
	wanted        atomicfile.Attributes
	before, after map[string]string
}

// compareAttributes takes a nil info for a new file, of which all differ.
func (t *Task) compareAttributes(file File, info fs.FileInfo) (attributeChange, error) {
	change := attributeChange{atomicfile.Attributes{Mode: file.Mode}, map[string]string{}, map[string]string{}}
	has := map[string]string{}
	if info != nil {
		has["mode"] = modeText(info.Mode())
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			has["owner"], has["group"] = fmt.Sprint(owner.Uid), fmt.Sprint(owner.Gid)
		}
	} else if file.Private && file.Mode == nil {
		change.wanted.Mode = new(fs.FileMode(0o600))
	}
	compare := func(name, wanted string) {
		if has[name] != wanted {
			change.after[name] = wanted
			if info != nil {
				change.before[name] = has[name]
			}
		}
	}
	if change.wanted.Mode != nil {
		compare("mode", modeText(*change.wanted.Mode))
	}
	for _, account := range []struct {
		option, name string
		lookUp       func(string) string
		id           **int
	}{{"owner", file.Owner, userID, &change.wanted.UID}, {"group", file.Group, groupID, &change.wanted.GID}} {
		if account.name == "" {
			continue
		}
		number, err := strconv.ParseUint(account.name, 10, 32)
		if err != nil {
			number, err = strconv.ParseUint(account.lookUp(account.name), 10, 32)
		}
		if err == nil {
			*account.id = new(int(number))
			compare(account.option, fmt.Sprint(number))
			continue
		}
		if err := t.lacks(fmt.Errorf("cannot write %s: the %s %s does not exist", file.Path, account.option, account.name)); err != nil {
			return change, err
		}
		compare(account.option, account.name)
	}
	return change, nil
}

func userID(name string) string {
	if found, err := user.Lookup(name); err == nil {
		return found.Uid
	}
	return ""
}

func groupID(name string) string {
	if found, err := user.LookupGroup(name); err == nil {
		return found.Gid
	}
	return ""
}

// setAttributes changes a file in place, so that it keeps its time and its hard links.
func setAttributes(path string, attributes atomicfile.Attributes) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return attributes.Apply(file)
}
