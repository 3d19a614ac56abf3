// Command package lays out the collections for installing. It runs in the project's folder.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/spf13/pflag"
)

func main() {
	log.SetFlags(0)
	compat := pflag.Bool("compat", false, "also install the redirect collections")
	binaries := pflag.String("bin", "build/bin", "the folder with this machine's binaries")
	pflag.Parse()
	err := errors.New("usage: package install [--compat] [--bin FOLDER] COLLECTIONS-PATH")
	if pflag.NArg() == 2 && pflag.Arg(0) == "install" {
		err = install(pflag.Arg(1), *binaries, *compat)
	}
	if err != nil {
		log.Print(err)
		os.Exit(1)
	}
}
