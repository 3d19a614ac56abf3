package project

import (
	"fmt"
	"log"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// HostPlatform is the one that this program runs on.
const HostPlatform = runtime.GOOS + "-" + runtime.GOARCH

// ParsePlatforms checks the whole list first, because each build takes minutes.
// It also takes Go's spelling, linux/amd64, and commas.
func ParsePlatforms(list string) ([]string, error) {
	words := func(text string) []string {
		return strings.Fields(strings.NewReplacer("/", "-", ",", " ").Replace(text))
	}
	platforms := slices.Compact(slices.Sorted(slices.Values(words(list))))
	if len(platforms) == 0 {
		return []string{HostPlatform}, nil
	}
	known, err := exec.Command("go", "tool", "dist", "list").Output()
	if err != nil {
		return nil, fmt.Errorf("go tool dist list: %w", err)
	}
	for _, platform := range platforms {
		if !slices.Contains(words(string(known)), platform) || strings.HasPrefix(platform, "windows-") {
			return nil, fmt.Errorf("cannot build for %q: the usual platforms are linux-amd64, linux-arm64, darwin-amd64 and darwin-arm64", platform)
		}
	}
	return platforms, nil
}

// Build puts the named binaries for a platform in a folder, whose path is absolute.
func (p *Project) Build(platform, folder string, binaries []string) error {
	log.Printf("Building for %s", platform)
	args := []string{"-ldflags=-s -w", "-o", folder + "/"}
	for _, name := range binaries {
		args = append(args, "./cmd/"+name)
	}
	if err := p.Go(platform, "build", args...).Run(); err != nil {
		return fmt.Errorf("cannot build for %s: %w", platform, err)
	}
	return nil
}
