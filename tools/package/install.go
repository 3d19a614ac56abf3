package main

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"kubego/internal/sdk/collection"
	"kubego/tools/internal/redirects"
)

func install(collectionsPath, binaries string, compat bool) error {
	core, err := loadCore(map[string]string{hostPlatform: binaries})
	if err != nil {
		return err
	}
	if err := core.Install(collectionsPath); err != nil || !compat {
		return err
	}
	return redirects.Install(collectionsPath)
}

// loadCore takes the folder of binaries for each platform, such as linux-amd64.
func loadCore(binaries map[string]string) (*collection.Collection, error) {
	core, err := collection.Load(".", "plugins", "meta", "docs", "changelogs", "README.md", "LICENSE")
	if err != nil {
		return nil, err
	}
	licences := map[string]string{}
	for platform, folder := range binaries {
		if err := errors.Join(core.Add(folder, "bin/"+platform, 0o755), notices(platform, licences)); err != nil {
			return nil, err
		}
	}
	core.Files[noticesFile] = collection.File{Data: []byte(strings.Join(slices.Sorted(maps.Values(licences)), "\n")), Mode: 0o644}
	return core, core.AddManifests()
}
