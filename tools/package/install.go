package main

import (
	"kubego/sdk/pack"
	"kubego/sdk/project"
	"kubego/tools/internal/redirects"
)

func install(collectionsPath, binaries string, compat bool) error {
	core, err := project.Load(".")
	if err != nil {
		return err
	}
	if err := pack.Install(core, collectionsPath, binaries); err != nil || !compat {
		return err
	}
	return redirects.Install(collectionsPath)
}
