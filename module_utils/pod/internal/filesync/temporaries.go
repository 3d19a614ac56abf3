package filesync

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"kubego/module_utils/text"
)

// temporaryPrefix starts the name of whatever a copy has not finished.
const temporaryPrefix = ".kubego-"

func temporaryName() string { return temporaryPrefix + rand.Text()[:12] }

const indexSuffix = ".index"

var indexName = regexp.MustCompile(`^\.kubego-[A-Z2-7]{12}\.index$`)

// temporaries names the unfinished files of one download below a local folder. A download that is
// killed cannot remove them, so each is first listed in an index file, which stays locked while the
// download lives. removeAbandoned goes by those indexes.
type temporaries struct {
	root   *os.Root
	prefix string
	names  []string
	// index is nil if the folder itself cannot be written. The folders below it may still be.
	index *os.File
}

func newTemporaries(root *os.Root) *temporaries {
	return &temporaries{root: root, prefix: temporaryName()}
}

// add returns a new name in a folder below the root.
func (t *temporaries) add(folder string) string {
	if len(t.names) == 0 {
		t.index, _ = t.root.OpenFile(t.prefix+indexSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if t.index != nil {
			// Where locks do not work, removeAbandoned gets none either.
			_ = syscall.Flock(int(t.index.Fd()), syscall.LOCK_EX)
		}
	}
	name := path.Join(folder, t.prefix+"-"+strconv.Itoa(len(t.names)))
	t.names = append(t.names, name)
	if t.index != nil {
		_, _ = t.index.WriteString(name + "\x00")
	}
	return name
}

// remove deletes whatever still has one of the names.
func (t *temporaries) remove() {
	for _, name := range t.names {
		_ = t.root.RemoveAll(name)
	}
	if t.index != nil {
		_ = t.root.Remove(t.prefix + indexSuffix)
		_ = t.index.Close()
	}
}

// removeAbandoned deletes the temporaries of downloads to a folder that were killed. It leaves what it cannot delete.
func removeAbandoned(folder string) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !indexName.MatchString(entry.Name()) {
			continue
		}
		if abandoned := lockAbandoned(root, entry.Name()); abandoned != nil {
			abandoned.remove()
		}
	}
}

// lockAbandoned reads an index, or returns nil if its download is still running.
func lockAbandoned(root *os.Root, name string) *temporaries {
	// NFS gives an exclusive lock only on a file that is open for writing.
	index, err := root.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	if err := syscall.Flock(int(index.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = index.Close()
		return nil
	}
	abandoned := &temporaries{root: root, prefix: strings.TrimSuffix(name, indexSuffix), index: index}
	list, _ := text.ReadAll(index, maxListBytes)
	for listed := range strings.SplitSeq(string(list), "\x00") {
		// The index may itself have come from a pod, and so may name anything.
		if strings.HasPrefix(path.Base(listed), abandoned.prefix+"-") {
			abandoned.names = append(abandoned.names, listed)
		}
	}
	return abandoned
}
