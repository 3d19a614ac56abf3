package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

const hostPlatform = runtime.GOOS + "-" + runtime.GOARCH

// parsePlatforms checks the whole list first, because each build takes minutes.
// It also takes Go's spelling, linux/amd64, and commas.
func parsePlatforms(list string) ([]string, error) {
	words := func(text string) []string {
		return strings.Fields(strings.NewReplacer("/", "-", ",", " ").Replace(text))
	}
	platforms := slices.Compact(slices.Sorted(slices.Values(words(list))))
	if len(platforms) == 0 {
		return []string{hostPlatform}, nil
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

// build puts every binary for a platform in a folder.
func build(platform, folder string) error {
	log.Printf("Building for %s", platform)
	if err := goFor(platform, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", folder+"/", "./cmd/...").Run(); err != nil {
		return fmt.Errorf("cannot build for %s: %w", platform, err)
	}
	return nil
}

func goFor(platform string, args ...string) *exec.Cmd {
	system, architecture, _ := strings.Cut(platform, "-")
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS="+system, "GOARCH="+architecture)
	cmd.Stderr = os.Stderr
	return cmd
}
