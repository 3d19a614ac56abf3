package helper

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// runVariable is how the Python plugins name the run: its process's ID, a colon, and its private folder.
// Without it no helper is used.
const runVariable = "KUBEGO_RUN"

// maxSocketPath is the limit of macOS, which is the lowest.
const maxSocketPath = 103

// tlsVariables change how Go connects and whom it trusts. Tasks that differ in them get separate helpers.
var tlsVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "GODEBUG"}

// run is one run of ansible or ansible-playbook.
type run struct {
	pid    int
	folder string
}

func parseRun(text string) (run, bool) {
	number, folder, _ := strings.Cut(text, ":")
	pid, err := strconv.Atoi(number)
	return run{pid, folder}, err == nil && pid > 0 && filepath.IsAbs(folder)
}

// environment is all that the helper inherits, so that it holds none of a task's secrets.
func (r run) environment() []string {
	pairs := []string{fmt.Sprintf("%s=%d:%s", runVariable, r.pid, r.folder)}
	for _, name := range tlsVariables {
		if value := os.Getenv(name); value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

// socketPaths lists where the socket may be: in the run's folder, or else in one of its own. The second
// serves a folder whose path is too long, whose file system has no sockets, or which is another user's under become.
func (r run) socketPaths(name string) []string {
	own := socketOutsideRun(name)
	if inRun := filepath.Join(r.folder, name+".socket"); len(inRun) <= maxSocketPath && checkPrivate(r.folder) == nil {
		return []string{inRun, own}
	}
	return []string{own}
}

func socketOutsideRun(name string) string { return filepath.Join("/tmp", "kubego-"+name, "socket") }

// checkPrivate fails unless only this user can reach into the folder.
func checkPrivate(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	owner, _ := info.Sys().(*syscall.Stat_t)
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || owner == nil || int(owner.Uid) != os.Geteuid() {
		return fmt.Errorf("%s is not a private folder of this user", folder)
	}
	return nil
}

// ended reports whether the run's process is gone, or dead and not yet collected by its parent.
func (r run) ended() bool {
	if errors.Is(syscall.Kill(r.pid, 0), syscall.ESRCH) {
		return true
	}
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.pid))
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	return bytes.HasPrefix(afterName, []byte(" Z"))
}

// Digest returns a key that differs whenever any of the parts does, and gives none of them away.
func Digest(parts ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(parts); err != nil {
		panic(err) // only for a type that JSON cannot hold
	}
	return hex.EncodeToString(hash.Sum(nil))
}
