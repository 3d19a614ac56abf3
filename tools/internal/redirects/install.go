package redirects

import (
	"path/filepath"

	"kubego/sdk/collection"
)

// Load reads the generated collections, ready to be packed.
func Load() ([]*collection.Collection, error) {
	folders, err := filepath.Glob(Folder + "/*")
	var all []*collection.Collection
	for _, folder := range folders {
		redirect, err := collection.Load(folder, ".")
		if err != nil {
			return nil, err
		}
		delete(redirect.Files, "galaxy.yml")
		if err := redirect.AddManifests(); err != nil {
			return nil, err
		}
		all = append(all, redirect)
	}
	return all, err
}

// Install puts them in a collections path.
func Install(collectionsPath string) error {
	all, err := Load()
	if err != nil {
		return err
	}
	for _, redirect := range all {
		if err := redirect.Install(collectionsPath); err != nil {
			return err
		}
	}
	return nil
}
