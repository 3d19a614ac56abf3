package home

import (
	"kubego/module_utils/helm/home/internal/staging"
)

func (h *Home) writer() staging.Writer { return staging.Writer{Task: h.task} }

// InTempFolder gives work a private folder, and removes it afterwards.
func InTempFolder(work func(folder string) error) error { return staging.InTempFolder(work) }

// ReadTree returns the content of every file under a folder, by its path from there.
func ReadTree(folder string) (map[string][]byte, error) { return staging.ReadTree(folder) }

// Stage is InTempFolder for what Replace will move into parent, which must be on the same file system.
func (h *Home) Stage(parent string, work func(folder string) error) error {
	return h.writer().Stage(parent, work)
}

// Replace moves a staged folder to target. It puts back what was there if that, or then verify, fails.
func (h *Home) Replace(staged, target string, verify func() error) error {
	return h.writer().Replace(staged, target, verify)
}

// Save writes a file unless it has that content already and force is false.
func (h *Home) Save(path string, data []byte, force bool) (changed bool, err error) {
	return h.writer().Save(path, data, force)
}

// SavePrivately is Save for a secret. A new or world-readable file gets mode 0600, and any other keeps its mode.
func (h *Home) SavePrivately(path string, data []byte) (changed bool, err error) {
	return h.writer().SavePrivately(path, data)
}
