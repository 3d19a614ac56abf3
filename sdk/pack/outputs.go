package pack

import (
	"crypto/sha256"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kubego/module_utils/atomicfile"
	"kubego/sdk/collection"
)

// outputs is the content of each file to hand out, by its name.
type outputs map[string][]byte

// addTarball returns the file's name, which has the suffix after the version.
func (o outputs) addTarball(c *collection.Collection, suffix string) (name string, err error) {
	if err := c.AddManifests(); err != nil {
		return "", err
	}
	name = c.Stem() + suffix + ".tar.gz"
	o[name], err = c.Tarball()
	return name, err
}

// write ends with SHA256SUMS, which lists all the other files.
func (o outputs) write(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(o)) {
		log.Printf("Writing %s (%.1f MB)", filepath.Join(folder, name), float64(len(o[name]))/1e6)
		if err := atomicfile.Write(filepath.Join(folder, name), o[name], 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(o[name]), name)
	}
	return atomicfile.Write(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}
