package connection

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
)

// connection merges the request's three sources of settings.
func (r *request) connection(task *ansible.Task) (kube.Connection, error) {
	var options kube.Connection
	merged := map[string]any{}
	// An inventory's entry also has keys of its own, such as its namespaces.
	for _, field := range reflect.VisibleFields(reflect.TypeOf(options)) {
		name, _, _ := strings.Cut(field.Tag.Get("opt"), ",")
		if name == "" {
			continue
		}
		for _, source := range []map[string]any{r.Inventory, r.Settings} {
			for _, key := range slices.Concat([]string{name}, strings.Split(field.Tag.Get("aliases"), ",")) {
				if source[key] != nil {
					merged[name] = source[key]
				}
			}
		}
	}
	if err := task.Bind(merged, &options, ansible.Rules{}); err != nil {
		return options, err
	}
	// A host from the inventory must be looked for in the cluster where the inventory found it.
	options.LikeKubectl = r.Inventory == nil
	err := r.applyFlags(&options)
	task.Secret(append(ansible.URLPasswords(options.Host), options.APIKey, options.Password)...)
	if err != nil {
		return options, fmt.Errorf("kubectl_extra_args: %w", err)
	}
	return options, nil
}

func (r *request) applyFlags(options *kube.Connection) error {
	words, err := splitFlags(r.ExtraArgs)
	if err != nil {
		return err
	}
	flags := r.flags(options)
	if err := flags.Parse(words); err != nil {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
			return refuseFlag(flags, unknown.GetSpecifiedName())
		} else if errors.Is(err, pflag.ErrHelp) {
			return refuseFlag(flags, "help")
		} else if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
			return errors.New("a flag is misspelt: each starts with one or two dashes and a name")
		}
		return err
	}
	if flags.NArg() > 0 {
		// The word is not quoted: it may be a token that lost its flag.
		return errors.New("it takes only flags, and has a word that belongs to none")
	}
	return nil
}

var shellQuoting = regexp.MustCompile(`"|(?s:'.*')|(^|[\s=])'|\\[\s\\']`)

// splitFlags splits as a shell would only where the text uses quoting. kubernetes.core splits at
// spaces alone, so playbooks hold users such as CORP\bob and o'neil unquoted.
func splitFlags(text string) ([]string, error) {
	if shellQuoting.MatchString(text) {
		return pod.Split(text)
	}
	return strings.Fields(text), nil
}

var flagName = regexp.MustCompile(`^.[\w-]*`)

func refuseFlag(flags *pflag.FlagSet, name string) error {
	// A value may be joined to it by something other than "=".
	if bare := flagName.FindString(name); bare != name {
		return fmt.Errorf("--%s is followed by neither = nor an unquoted space", bare)
	}
	var known []string
	flags.VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	return fmt.Errorf("%s%s is not supported, as no kubectl is run; the flags are %s", "--"[:min(2, len(name))], name, strings.Join(known, ", "))
}

// flags are those of kubectl that say where to connect, and as whom.
func (r *request) flags(o *kube.Connection) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVarP(&r.Namespace, "namespace", "n", r.Namespace, "")
	flags.StringVarP(&r.Container, "container", "c", r.Container, "")
	flags.StringVarP(&o.Host, "server", "s", o.Host, "")
	for name, target := range map[string]*string{
		"context": &o.Context, "cluster": &o.Cluster, "user": &o.User,
		"token": &o.APIKey, "username": &o.Username, "password": &o.Password,
		"certificate-authority": &o.CACert, "client-certificate": &o.ClientCert, "client-key": &o.ClientKey,
		"tls-server-name": &o.TLSServerName, "as": &o.ImpersonateUser, "as-uid": &o.ImpersonateUID,
	} {
		flags.StringVar(target, name, *target, "")
	}
	flags.StringArrayVar(&o.ImpersonateGroups, "as-group", o.ImpersonateGroups, "")
	flags.Func("kubeconfig", "", func(path string) error {
		o.Kubeconfig = kube.Kubeconfig{Paths: []string{ansible.ExpandPath(path)}}
		return nil
	})
	flags.BoolFunc("insecure-skip-tls-verify", "", func(value string) error {
		skip, err := strconv.ParseBool(value)
		o.ValidateCerts = new(!skip)
		return err
	})
	flags.Func("request-timeout", "", func(value string) error {
		if _, err := strconv.Atoi(value); err == nil {
			value += "s"
		}
		limit, err := time.ParseDuration(value)
		o.RequestTimeout = new(limit.Seconds())
		return err
	})
	return flags
}
