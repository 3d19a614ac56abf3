package pack

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"slices"

	"kubego/sdk/collection"
)

// Compression says when a tarball holds its binaries compressed by xz, for plugins/plugin_utils/runtime/binaries/unpack.py
// to unpack on first use. It serves as a flag's value.
type Compression string

// The choices. Auto compresses only a tarball that Ansible Galaxy would refuse otherwise.
const (
	Auto   Compression = "auto"
	Always Compression = "always"
	Never  Compression = "never"
)

// CompressionUsage describes the flag.
const CompressionUsage = "`when` to compress the binaries by xz: always, never, or auto, which does it above Galaxy's 20 MB"

// Set takes a flag's text.
func (c *Compression) Set(text string) error {
	if !slices.Contains([]Compression{Auto, Always, Never}, Compression(text)) {
		return errors.New("must be auto, always or never")
	}
	*c = Compression(text)
	return nil
}

func (c *Compression) String() string { return string(*c) }

// Type names the flag's type.
func (*Compression) Type() string { return "when" }

func (c *Compression) apply(to *collection.Collection, platforms []string) error {
	if *c == Never {
		return nil
	}
	if *c == Auto {
		// The manifests are yet to come.
		const margin = 200_000
		if tarball, err := to.Tarball(); err != nil || len(tarball) < collection.GalaxyLimit-margin {
			return err
		}
	}
	for _, platform := range platforms {
		if err := compress(to, platform); err != nil {
			return err
		}
	}
	return nil
}

// compress replaces the folder PLATFORM with PLATFORM.tar.xz, and with PLATFORM.json, which has each binary's
// SHA-256. The binaries go in one archive because they share much of their code.
func compress(c *collection.Collection, platform string) error {
	log.Printf("Compressing the binaries for %s", platform)
	binaries, checksums := &collection.Collection{Files: map[string]collection.File{}}, map[string]string{}
	for name, file := range c.Files {
		if path.Dir(name) == binariesFolder+platform {
			binaries.Files[platform+"/"+path.Base(name)] = file
			checksums[path.Base(name)] = fmt.Sprintf("%x", sha256.Sum256(file.Data))
			delete(c.Files, name)
		}
	}
	var archive bytes.Buffer
	if err := binaries.WriteTar(&archive); err != nil {
		return err
	}
	command := exec.Command("python3", "-I", "-c", xzScript)
	command.Stdin, command.Stderr = &archive, os.Stderr
	compressed, err := command.Output()
	if err != nil {
		return fmt.Errorf("cannot compress the binaries with python3 and its lzma module: %w. --compress never (COMPRESS=never for make) does without", err)
	}
	index, err := json.Marshal(checksums)
	c.Files[binariesFolder+platform+".tar.xz"] = collection.File{Data: compressed, Mode: 0o644}
	c.Files[binariesFolder+platform+".json"] = collection.File{Data: index, Mode: 0o644}
	return err
}

// Python is wherever Ansible is, and has liblzma. The output of Go's xz library is half as large again.
// Preset 9 looks back 64 MB, far enough to find one binary's code in the other.
const xzScript = `import lzma, sys; sys.stdout.buffer.write(lzma.compress(sys.stdin.buffer.read(), preset=9))`
