// Command package is `kubego-sdk install`, `dist` and `release` with the redirect collections. It runs in the project's folder.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/spf13/pflag"

	"kubego/sdk/pack"
)

func main() {
	log.SetFlags(0)
	compat := pflag.Bool("compat", false, "also install the redirect collections")
	binaries := pflag.String("bin", "build/bin", "the folder with this machine's binaries")
	platforms := pflag.String("platforms", "", "the platforms to build for, such as 'linux-amd64 darwin-arm64'")
	repository := pflag.String("repository", "", pack.RepositoryUsage)
	compression := pack.Auto
	pflag.Var(&compression, "compress", pack.CompressionUsage)
	pflag.Parse()
	err := errors.New("usage: package install [--compat] [--bin FOLDER] COLLECTIONS-PATH, or package dist|release [--platforms LIST] [--repository URL] FOLDER; dist also takes --compress WHEN")
	if pflag.NArg() == 2 && pflag.Arg(0) == "install" {
		err = install(pflag.Arg(1), *binaries, *compat)
	}
	if pflag.NArg() == 2 && (pflag.Arg(0) == "dist" || pflag.Arg(0) == "release") {
		err = dist(pack.Options{Folder: pflag.Arg(1), Platforms: *platforms, Repository: *repository}, compression, pflag.Arg(0) == "release")
	}
	if err != nil {
		log.Print(err)
		os.Exit(1)
	}
}
