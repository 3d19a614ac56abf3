// Package cli stands in for the helm program where kustomize's Helm generator runs it. It knows
// `version`, `pull` and `template`, with just the flags that the generator passes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Command is helm-cli. The name helm belongs to the module.
var Command = ansible.Command{Name: "helm-cli", Run: run}

type subcommand func(ctx context.Context, task *ansible.Task, flags *pflag.FlagSet, args []string) (string, error)

var subcommands = map[string]subcommand{"version": version, "pull": pull, "template": template}

func run(args []string) int {
	if len(args) == 0 || subcommands[args[0]] == nil {
		fmt.Fprintln(os.Stderr, "usage: helm-cli version|pull|template, as kustomize runs them")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	task, flags := ansible.NewTask("helm-cli"), pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	output, err := subcommands[args[0]](ctx, task, flags, args[1:])
	if err == nil {
		_, err = os.Stdout.WriteString(output)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", task.Scrub(err.Error()))
		return 1
	}
	return 0
}

func version(_ context.Context, _ *ansible.Task, flags *pflag.FlagSet, args []string) (string, error) {
	flags.Bool("short", false, "the only form there is")
	return helm.Version() + "\n", flags.Parse(args)
}

func pull(ctx context.Context, task *ansible.Task, flags *pflag.FlagSet, args []string) (string, error) {
	var p helm.Pull
	flags.BoolVar(&p.Untar, "untar", false, "unpack the chart")
	flags.StringVar(&p.Destination, "untardir", ".", "the folder to put it in")
	flags.StringVar(&p.RepoURL, "repo", "", "the repository's URL")
	flags.StringVar(&p.Version, "version", "", "the chart's version")
	flags.BoolVar(&p.Devel, "devel", false, "let prereleases count")
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	p.Ref = flags.Arg(0)
	if flags.NArg() != 1 {
		return "", errors.New("pull takes one chart")
	}
	p.Ref, p.RepoURL = reveal(p.Ref), reveal(p.RepoURL)
	_, report, err := p.Run(ctx, task)
	return report, err
}

func template(ctx context.Context, task *ansible.Task, flags *pflag.FlagSet, args []string) (string, error) {
	var t helm.Template
	flags.StringVar(&t.Namespace, "namespace", "", "the release's namespace")
	flags.StringVar(&t.NameTemplate, "name-template", "", "a template that gives the release's name")
	flags.StringSliceVarP(&t.ValuesFiles, "values", "f", nil, "values files")
	flags.StringSliceVar(&t.APIVersions, "api-versions", nil, "more API versions for .Capabilities")
	flags.StringVar(&t.KubeVersion, "kube-version", "", "the Kubernetes version for .Capabilities")
	flags.BoolVar(&t.IncludeCRDs, "include-crds", false, "print crds/ too")
	flags.BoolVar(&t.SkipTests, "skip-tests", false, "leave out tests")
	flags.BoolVar(&t.NoHooks, "no-hooks", false, "leave out hooks")
	flags.Bool("generate-name", false, "use release-name, as helm template does")
	flags.Bool("devel", false, "means nothing for the folder that kustomize names")
	flags.Bool("debug", false, "adds nothing, as helm's dump of a failed rendering would show secrets")
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	switch flags.NArg() {
	case 1:
		t.Ref = flags.Arg(0)
	case 2:
		t.Name, t.Ref = flags.Arg(0), flags.Arg(1)
		if t.NameTemplate != "" {
			return "", errors.New("cannot set --name-template and also specify a name")
		}
	default:
		return "", errors.New("template takes a chart, or a name and a chart")
	}
	return t.Render(ctx, task)
}
