package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"kubego/sdk/generate"
	"kubego/sdk/pack"
	"kubego/sdk/project"
	"kubego/sdk/scaffold"
)

var commands = []command{
	{"new", "NAMESPACE.NAME", "Make a collection with one module, its test and a README", defineNew},
	{"add", "NAME", "Add a module and its test", defineAdd},
	{"generate", "", "Write the docs, the launcher, the action plugin and meta/runtime.yml", defineGenerate},
	{"install", "", "Build the collection for this machine, and install it", defineInstall},
	{"dist", "", "Build the collection's tarball", defineDist},
	{"release", "", "Build the tarballs, the SBOM and the notes of a tagged commit", defineRelease},
}

// inProject adds --dir, and gives the action the project there.
func inProject(flags *pflag.FlagSet, action func(*project.Project) error) func() error {
	dir := flags.String("dir", ".", "the `folder` with galaxy.yml")
	return func() error {
		p, err := project.Load(expandHome(*dir))
		if err != nil {
			return err
		}
		return action(p)
	}
}

func defineNew(flags *pflag.FlagSet) func() error {
	goModule := flags.String("go-module", "", "the `path` of the new Go module (default: NAMESPACE/NAME)")
	runtime := flags.String("runtime", "", "the `folder` with a checkout of kubego.core, which the new go.mod points at (required)")
	dir := flags.String("dir", "", "the `folder` to make, which may exist if it is empty (default: NAMESPACE.NAME)")
	return func() error {
		if *runtime == "" {
			return usageError{errors.New("new needs --runtime, the folder with a checkout of kubego.core")}
		}
		return scaffold.New(scaffold.Collection{Name: flags.Arg(0), GoModule: *goModule, Runtime: expandHome(*runtime), Dir: expandHome(*dir)})
	}
}

func defineAdd(flags *pflag.FlagSet) func() error {
	return inProject(flags, func(p *project.Project) error { return scaffold.Add(p, flags.Arg(0)) })
}

func defineGenerate(flags *pflag.FlagSet) func() error {
	check := flags.Bool("check", false, "write nothing, and fail if a file is out of date")
	return inProject(flags, func(p *project.Project) error {
		if *check {
			return generate.Check(p)
		}
		return generate.Update(p)
	})
}

func defineInstall(flags *pflag.FlagSet) func() error {
	path := flags.String("collections-path", "~/.ansible/collections", "the `folder` to install in")
	binaries := flags.String("bin", "", "a `folder` with this machine's binaries, to use in place of a build")
	return inProject(flags, func(p *project.Project) error { return pack.Install(p, expandHome(*path), expandHome(*binaries)) })
}

func defineDist(flags *pflag.FlagSet) func() error {
	o := packFlags(flags, "this machine's", "dist")
	compression := pack.Auto
	flags.Var(&compression, "compress", pack.CompressionUsage)
	return inProject(flags, func(p *project.Project) error {
		o.Folder = cmp.Or(expandHome(o.Folder), p.Path("dist"))
		return pack.Dist(p, *o, compression)
	})
}

func defineRelease(flags *pflag.FlagSet) func() error {
	o := packFlags(flags, pack.ReleasePlatforms, "dist/VERSION")
	return inProject(flags, func(p *project.Project) error {
		o.Folder = cmp.Or(expandHome(o.Folder), p.Path("dist/"+p.Version))
		return pack.Release(p, *o)
	})
}

// packFlags takes the defaults as the help names them.
func packFlags(flags *pflag.FlagSet, platforms, folder string) *pack.Options {
	o := &pack.Options{}
	flags.StringVar(&o.Platforms, "platforms", "", "the `list` to build for, such as linux-amd64,darwin-arm64 (default: "+platforms+")")
	flags.StringVar(&o.Folder, "output", "", "the `folder` to write to (default: "+folder+" in the collection's)")
	flags.StringVar(&o.Repository, "repository", "", pack.RepositoryUsage)
	return o
}

// expandHome does what the shell leaves undone in --flag=~/path.
func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
