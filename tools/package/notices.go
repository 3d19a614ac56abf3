package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD-PARTY-NOTICES.txt"

var legalFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)([.-](md|txt|apache|mit|bsd|libyaml))?$`)

// notices gathers the licences of Go and of each module in a platform's binaries, which those
// licences ask of whoever hands the binaries on. It keeps them by the module's name and version.
func notices(platform string, into map[string]string) error {
	const format = `{{if .Standard}}Go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}}@{{.Module.Version}} {{.Module.Dir}}{{end}}`
	listed, err := goFor(platform, "list", "-buildvcs=false", "-deps", "-f", format, "./cmd/...").Output()
	if err != nil {
		return fmt.Errorf("cannot list the modules for %s: %w", platform, err)
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		if folder == "" || into[module] != "" {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if legalFile.MatchString(entry.Name()) {
				text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
				if err != nil {
					return err
				}
				into[module] += fmt.Sprintf("======== %s: %s\n\n%s\n", module, entry.Name(), text)
			}
		}
		if into[module] == "" {
			log.Printf("%s has no licence file in %s, and is missing from %s", module, folder, noticesFile)
		}
	}
	return nil
}
