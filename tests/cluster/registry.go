package cluster

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Every image is BusyBox. Shells start sh; servers stay up and serve HTTP on
// ports 80 and 8080. Any other name, or a missingTag, fails to pull.
var (
	shells     = []string{"busybox", "alpine", "openjdk"}
	servers    = []string{"pause", "nginx", "nginx-slim", "redis", "python", "fluentd", "kuard-amd64", "node-exporter"}
	missingTag = regexp.MustCompile(`\d{6}`)
)

const serveScript = `#!/bin/sh
trap "exit 0" TERM
httpd -p 80 -h /www
httpd -p 8080 -h /www
sleep 2147483647 &
wait
`

type blob struct {
	mediaType, digest string
	data              []byte
}

// registry is a read-only image registry. It holds blobs by digest and
// manifests by image name too.
type registry map[string]blob

func newRegistry() (registry, error) {
	files, err := rootFilesystem()
	if err != nil {
		return nil, fmt.Errorf("building the BusyBox image: %w", err)
	}
	r := registry{}
	layer := r.store("layer.v1.tar", files)
	for command, names := range map[string][]string{"sh": shells, "serve": servers} {
		config := r.store("config.v1+json", fmt.Appendf(nil,
			`{"architecture": %q, "os": "linux", "config": {"Cmd": [%q], "Env": ["PATH=/bin"]}, "rootfs": {"type": "layers", "diff_ids": [%q]}}`,
			runtime.GOARCH, command, layer.digest))
		manifest := r.store("manifest.v1+json", fmt.Appendf(nil,
			`{"schemaVersion": 2, "config": %s, "layers": [%s]}`, config.descriptor(), layer.descriptor()))
		for _, name := range names {
			r[name] = manifest
		}
	}
	return r, nil
}

func (r registry) store(kind string, data []byte) blob {
	b := blob{"application/vnd.oci.image." + kind, fmt.Sprintf("sha256:%x", sha256.Sum256(data)), data}
	r[b.digest] = b
	return b
}

func (b blob) descriptor() string {
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, b.mediaType, b.digest, len(b.data))
}

// ServeHTTP answers /v2/.../NAME/manifests/REFERENCE and /v2/.../NAME/blobs/DIGEST.
func (r registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	key := path.Base(request.URL.Path)
	if !strings.HasPrefix(key, "sha256:") && !missingTag.MatchString(key) {
		key = path.Base(path.Dir(path.Dir(request.URL.Path)))
	}
	b, ok := r[key]
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", b.mediaType)
	w.Header().Set("Docker-Content-Digest", b.digest)
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(b.data))
}

func rootFilesystem() ([]byte, error) {
	list := exec.Command("busybox", "--list")
	applets, err := list.Output()
	if err != nil {
		return nil, err
	}
	busybox, err := os.ReadFile(list.Path)
	if err != nil {
		return nil, err
	}
	files := map[string]string{
		"bin/busybox":    string(busybox),
		"bin/serve":      serveScript,
		"etc/passwd":     "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
		"www/index.html": "ok\n",
		"www/healthy":    "ok\n",
		"www/ready":      "ok\n",
	}
	entries := []tar.Header{{Name: "tmp/", Mode: 0o1777}}
	for _, folder := range []string{"bin/", "etc/", "root/", "www/", "var/", "var/log/"} {
		entries = append(entries, tar.Header{Name: folder, Mode: 0o755})
	}
	for name, data := range files {
		entries = append(entries, tar.Header{Name: name, Mode: 0o755, Size: int64(len(data))})
	}
	for _, applet := range slices.DeleteFunc(strings.Fields(string(applets)), func(a string) bool { return a == "busybox" }) {
		entries = append(entries, tar.Header{Name: "bin/" + applet, Mode: 0o755, Typeflag: tar.TypeSymlink, Linkname: "busybox"})
	}
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, entry := range entries {
		if err := archive.WriteHeader(&entry); err != nil {
			return nil, err
		}
		if _, err := archive.Write([]byte(files[entry.Name])); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return out.Bytes(), err
}
