package collection

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// GalaxyLimit is the size of the largest tarball that Ansible Galaxy takes.
const GalaxyLimit = 20_000_000

// Stem returns NAMESPACE-NAME-VERSION, with which the name of the collection's tarball starts.
func (c *Collection) Stem() string {
	return fmt.Sprintf("%s-%s-%s", c.Info["namespace"], c.Info["name"], c.Info["version"])
}

// Tarball is the file that ansible-galaxy installs.
func (c *Collection) Tarball() ([]byte, error) {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	err := errors.Join(c.WriteTar(compressed), compressed.Close())
	return data.Bytes(), err
}

// WriteTar records no owner or time of this machine, so the same files give the same bytes.
// Members follow the order of FILES.json, in which ansible-galaxy reads them.
func (c *Collection) WriteTar(to io.Writer) error {
	archive := tar.NewWriter(to)
	for _, name := range slices.Concat(c.folders(), slices.Sorted(maps.Keys(c.Files))) {
		header := &tar.Header{Name: name + "/", Typeflag: tar.TypeDir, Mode: 0o755, ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		content, isFile := c.Files[name]
		if isFile {
			header.Name, header.Typeflag, header.Mode, header.Size = name, tar.TypeReg, int64(content.Mode), int64(len(content.Data))
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(content.Data); err != nil {
			return err
		}
	}
	return archive.Close()
}
