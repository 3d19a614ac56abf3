package repository

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/text"
)

// location is where an archive is, and how to get it.
type location struct {
	address string
	access  download.Access
	// digest is the archive's SHA-256 as an index gives it, or empty.
	digest string
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// fetchArchive downloads an archive unless Helm's content cache has one with its digest. That cache is
// Helm 4's, whose files are named by digest. Helm 3 names them by chart and version, which repositories share.
func (s Store) fetchArchive(ctx context.Context, at location) ([]byte, error) {
	digest := strings.ToLower(strings.TrimPrefix(at.digest, "sha256:"))
	if !sha256Hex.MatchString(digest) {
		return s.Downloads.Fetch(ctx, at.address, at.access)
	}
	path := filepath.Join(s.Settings.ContentCache, digest[:2], digest+".chart")
	if cached, err := readCached(path); err == nil && digestOf(cached) == digest {
		return cached, nil
	}
	data, err := s.Downloads.Fetch(ctx, at.address, at.access)
	if err == nil && !s.Task.CheckMode && digestOf(data) == digest {
		_ = writeCached(path, data) // a cache that cannot be written costs only the next download
	}
	return data, err
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readCached refuses a file that no download could have left.
func readCached(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > download.MaxBytes {
		return nil, text.TooLarge(download.MaxBytes)
	}
	return os.ReadFile(path)
}

func writeCached(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o644)
}
