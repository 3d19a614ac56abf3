// Package ansible speaks Ansible's module protocol: it turns an arguments file into typed options,
// runs a module, and prints one masked JSON result. It knows nothing of Kubernetes.
//
// A module declares its options on a struct. A field's comment is its documentation, its Go type is
// its Ansible type, and a pointer tells unset from zero. An embedded struct adds its options, and a
// struct field has sub-options. These tags apply:
//
//	opt:"name,flag..."   the name, then any of the flags below
//	aliases:"a,b"        other names
//	default:"text"       read as an ad-hoc string is
//	choices:"a,b"        the values allowed, for a string or a number, or a list's elements
//	env:"A,B"            variables that stand in when the option is unset
//	destinationif:"a=b"  for a file option: it is written, and so not searched for, when option a is b
//	deprecated:"2.0.0"   the version, or the date, after which it is removed
//	deprecatedaliases:"a=2.0.0,b=2031-12-31"  other names, each with its [Removal]
//
//	required   must be given
//	secret     a credential: each string and number in it is masked wherever it appears in the result
//	notsecret  it is named like a credential, and is none
//	private    may hold secrets: left out of invocation and of validation errors
//	bytes      its strings may hold any bytes; without this or path, what is not UTF-8 is refused
//	path       ~ and $VAR are expanded
//	file       over a local connection, searched like files/: only for a path that is read
//	vault      as file, and it may be vaulted: read it with Task.ReadFile
//	keyed      beside vault, for a list: each item is PATH or KEY=PATH
//	fallback   with file or vault: searched only for a path that the task's host lacks, and the value stays as
//	           it is. Task.Attachments has where a file was found, and Task.Vaulted a vault's text, on any host
//	inherits   for a list of structs: a sub-option that an item leaves out gets the module's option of that name,
//	           and may have the flag fallback. See Task.ItemPart
//	template   rendered on the controller: read it with Task.Attachments
//
// An option is a string, a bool, an integer or a float of any size, a time.Duration ("1m30s", or a
// number of seconds), an fs.FileMode ("0644"), [Bytes], [Bits], [JSON], a struct, any, a [Decoder], or a
// slice or a map with string keys of these. A struct that is omitted has its sub-options' defaults, and a
// pointer to one is nil. Numbers inside an untyped value (any, map[string]any) are json.Number, so no
// digit is lost. [Module.Check] finds what is declared wrongly.
//
// [Task.WriteFile] and [Task.EditFile] replace a file, and [Task.RunToChange] runs a program. They
// honour check mode and report the change. [Task.RunToRead] asks a program, and [Facts] returns facts.
// Package ansibletest tests a module without Ansible.
package ansible

import (
	"context"
	"reflect"
)

// Spec is what a module declares beside its options.
type Spec struct {
	Name string `json:"name"`
	// Group is the action group in the module's collection. Its members must all take the options that they share.
	Group string `json:"group,omitempty"`
	// Diff says that the module reports differences.
	Diff bool `json:"diff,omitempty"`
	// SkipInCheckMode is for a module whose effect cannot be predicted.
	SkipInCheckMode bool `json:"skip_in_check_mode,omitempty"`
	// Sensitive is for a result that holds secrets which the user asked for. Ansible does not print it at -v, and
	// `register` keeps it whole.
	Sensitive bool `json:"-"`
	// LongText is for a result that may hold many megabytes of text, which is then printed piece by
	// piece. Each exported field needs a name in its json tag, and none may be embedded.
	LongText bool  `json:"-"`
	Rules    Rules `json:"rules"`
	// Deprecated is set for a module that is to be removed.
	Deprecated *Deprecation `json:"deprecated,omitempty"`
}

// Module is one entry in a binary's table.
type Module struct {
	spec            Spec
	options, result reflect.Type
	run             func(context.Context, *Task, any) (any, error)
	lenient         bool
}

// Define makes a module from its run function. O is the options struct. R is a struct whose JSON
// fields join the result, also when run fails; its field comments document the return values.
func Define[O, R any](spec Spec, run func(context.Context, *Task, *O) (R, error)) Module {
	return Module{
		spec:    spec,
		options: reflect.TypeFor[O](),
		result:  reflect.TypeFor[R](),
		run: func(ctx context.Context, task *Task, options any) (any, error) {
			typed, _ := options.(*O)
			return run(ctx, task, typed)
		},
	}
}

// Name is the module's name in its collection.
func (m Module) Name() string { return m.spec.Name }

// Facts is a result, or an embedded part of one, that sets variables of the host. T is a struct or a map.
type Facts[T any] struct {
	// Facts about the host, which later tasks find in `ansible_facts`.
	Facts T `json:"ansible_facts,omitzero"`
}

// Decoder is implemented by an option type that accepts several shapes. Its Ansible type is raw.
type Decoder interface {
	DecodeOption(value any) error
}

// Redactor is implemented by an option type that holds credentials among other things.
type Redactor interface {
	// Redact returns the value to show in invocation, and the credentials to mask everywhere.
	Redact() (shown any, secrets []string)
}

// Detailed is implemented by an error that adds keys to the failed result.
type Detailed interface {
	error
	ResultFields() map[string]any
}
