package collection

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kubego/module_utils/atomicfile"
)

// GalaxyLimit is the size of the largest tarball that Ansible Galaxy takes.
const GalaxyLimit = 20_000_000

// WriteTarballs writes a tarball of each collection, and SHA256SUMS.
func WriteTarballs(folder string, all []*Collection) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, c := range all {
		name := fmt.Sprintf("%s-%s-%s.tar.gz", c.Info["namespace"], c.Info["name"], c.Info["version"])
		data, err := c.Tarball()
		if err != nil {
			return err
		}
		log.Printf("Writing %s (%.1f MB)", filepath.Join(folder, name), float64(len(data))/1e6)
		if len(data) > GalaxyLimit {
			log.Printf("That is more than the %d MB that Ansible Galaxy takes", GalaxyLimit/1_000_000)
		}
		if err := atomicfile.Write(filepath.Join(folder, name), data, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return atomicfile.Write(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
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
