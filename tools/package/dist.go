package main

import (
	"kubego/sdk/pack"
	"kubego/sdk/project"
	"kubego/tools/internal/redirects"
)

func dist(folder, platformList string, compression pack.Compression) error {
	core, err := project.Load(".")
	if err != nil {
		return err
	}
	others, err := redirects.Load()
	if err != nil {
		return err
	}
	return pack.Dist(core, folder, platformList, compression, others...)
}
