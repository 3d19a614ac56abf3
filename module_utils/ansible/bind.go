package ansible

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Bind validates args and stores them in the options struct that target points to.
// Modules get this done for them; it is exported for the plugins' helper commands.
func (t *Task) Bind(args map[string]any, target any, rules Rules) error {
	value := reflect.ValueOf(target).Elem()
	bound, err := t.bindStruct("", optionsOf(value.Type()), args, value)
	if err != nil {
		return err
	}
	t.noteDeprecations(bound, "", "")
	if err := rules.check(bound); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.invocation = bound
	return nil
}

// bindStruct binds the options of the module, or one value of an option with sub-options. Errors name an option as prefix+name.
func (t *Task) bindStruct(prefix string, options []Option, args map[string]any, target reflect.Value) (boundStruct, error) {
	if err := refuseUnknown(t.name, prefix, options, args); err != nil {
		return nil, err
	}
	bound, err := t.bindFields(prefix, options, args, target)
	if err != nil {
		return nil, err
	}
	var missing []string
	for _, option := range bound {
		if !option.isSet() && option.Is("required") {
			missing = append(missing, option.Name)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return nil, fmt.Errorf("missing required arguments: %s%s", strings.Join(missing, ", "), foundIn(prefix))
	}
	return bound, nil
}

func (t *Task) bindFields(prefix string, options []Option, args map[string]any, target reflect.Value) (boundStruct, error) {
	bound := make(boundStruct, len(options))
	for i, option := range options {
		name, field := prefix+option.Name, target.FieldByIndex(option.index)
		value, aliases := t.lookUp(prefix, option, args)
		bound[i] = boundOption{Option: option, given: value != nil, givenAliases: aliases}
		// A list's items share their sub-options' names.
		t.given[name] = value != nil || prefix != "" && t.given[name]
		t.givenAsNull[name] = value == nil && isMentioned(option, args) || prefix != "" && t.givenAsNull[name]
		if value == nil {
			value = option.Default
		}
		if value != nil && option.Is("inherits") {
			value = inherit(option, value, args)
		}
		var err error
		if value != nil {
			bound[i].value, err = t.bindValue(name, option, value, field)
		} else if option.Options != nil && field.Kind() == reflect.Struct {
			// The module cannot tell this struct from an empty one, so it must hold the same.
			bound[i].implied, err = t.bindFields(name+".", option.subOptions(), nil, field)
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func isMentioned(option Option, args map[string]any) bool {
	return slices.ContainsFunc(append([]string{option.Name}, option.Aliases...), func(name string) bool {
		_, mentioned := args[name]
		return mentioned
	})
}

// lookUp lets an alias win over the main name, as Ansible does: a task's alias must beat module_defaults.
func (t *Task) lookUp(prefix string, option Option, args map[string]any) (value any, givenAliases []string) {
	value = args[option.Name]
	for _, alias := range option.Aliases {
		if args[alias] == nil {
			continue
		}
		if value != nil {
			t.Warn("Both option %s%s and its alias %s%s are set.", prefix, option.Name, prefix, alias)
		}
		value, givenAliases = args[alias], append(givenAliases, alias)
	}
	if value != nil {
		return value, givenAliases
	}
	for _, name := range option.Env {
		if text := os.Getenv(name); text != "" {
			return text, nil
		}
	}
	return nil, nil
}

// bindValue stores an option's value, or an element of it, and returns that as invocation shows it.
func (t *Task) bindValue(name string, option Option, raw any, target reflect.Value) (any, error) {
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	kind := option.kindOf(target.Type())
	value, err := coerce(kind, raw)
	if err != nil {
		return nil, fmt.Errorf("argument '%s' %w, got %s", name, err, describeValue(raw, option))
	}
	if option.needsUTF8() && !isUTF8(value) {
		return nil, fmt.Errorf("argument '%s' holds bytes that are not UTF-8, and can carry only text: pass such data in base64", name)
	}
	items, isList := value.([]any)
	entries, isDict := value.(map[string]any)
	switch {
	case isList && kind == "list":
		return t.bindList(name, option, items, target)
	case isDict && kind == "dict" && target.Kind() == reflect.Struct:
		return t.bindStruct(name+".", option.subOptions(), entries, target)
	case isDict && kind == "dict" && (option.Choices != nil || !reflect.TypeOf(entries).ConvertibleTo(target.Type())):
		return t.bindMap(name, option, entries, target)
	}
	// A Redactor knows better which of its parts are credentials.
	if _, redacts := target.Addr().Interface().(Redactor); option.Is("secret") && !(redacts && kind == "raw") {
		t.secretValue(value)
		if kind != "str" && kind != "path" && kind != "bool" {
			t.secretValue(raw)
		}
	}
	if value, err = choose(name, option, kind, value); err != nil {
		return nil, err
	}
	if decoder, ok := target.Addr().Interface().(Decoder); ok {
		return t.bindDecoder(name, decoder, value)
	}
	return t.store(name, option, value, target)
}

func (t *Task) store(name string, option Option, value any, target reflect.Value) (shown any, err error) {
	if overflows(target, value) {
		if option.isHidden() {
			return nil, fmt.Errorf("argument '%s' is out of range", name)
		}
		return nil, fmt.Errorf("argument '%s' is out of range: %v", name, value)
	}
	shown = value
	switch typed := value.(type) {
	case nil:
		return nil, nil
	case string:
		shown = t.maskOption(option, typed)
	case time.Duration:
		shown = typed.String()
	case fs.FileMode:
		shown = modeText(typed)
	}
	target.Set(reflect.ValueOf(value).Convert(target.Type()))
	return shown, nil
}

func overflows(target reflect.Value, value any) bool {
	switch n := value.(type) {
	case int64:
		return target.CanInt() && target.OverflowInt(n) || target.CanUint() && (n < 0 || target.OverflowUint(uint64(n)))
	case uint64:
		return target.CanInt() || target.CanUint() && target.OverflowUint(n)
	case float64:
		return target.CanFloat() && target.OverflowFloat(n)
	}
	return false
}

func (t *Task) bindDecoder(name string, decoder Decoder, value any) (any, error) {
	if err := decoder.DecodeOption(value); err != nil {
		return nil, fmt.Errorf("argument '%s' %w", name, err)
	}
	if redactor, ok := decoder.(Redactor); ok {
		shown, secrets := redactor.Redact()
		t.Secret(secrets...)
		return shown, nil
	}
	return value, nil
}

func (t *Task) bindList(name string, option Option, items []any, target reflect.Value) (any, error) {
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	shown := make([]any, len(items))
	for i, item := range items {
		var err error
		if shown[i], err = t.bindValue(name, option, item, target.Index(i)); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func (t *Task) bindMap(name string, option Option, entries map[string]any, target reflect.Value) (any, error) {
	target.Set(reflect.MakeMapWithSize(target.Type(), len(entries)))
	shown := make(map[string]any, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entryName := name + "." + key
		if option.isHidden() {
			entryName = name
		}
		element := reflect.New(target.Type().Elem()).Elem()
		shown[key] = nil
		if entries[key] != nil || element.Kind() != reflect.Pointer {
			var err error
			if shown[key], err = t.bindValue(entryName, option, entries[key], element); err != nil {
				return nil, err
			}
		}
		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), element)
	}
	return shown, nil
}

func foundIn(prefix string) string {
	if prefix == "" {
		return ""
	}
	return " found in " + strings.ReplaceAll(strings.TrimSuffix(prefix, "."), ".", " -> ")
}

// describeValue shows a refused value, or only its type where it could hold a secret.
func describeValue(value any, option Option) string {
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "a dictionary"
	case []any:
		return "a list"
	}
	if option.isHidden() || option.Type == "dict" || option.Elements == "dict" {
		return "other text"
	}
	return fmt.Sprintf("'%.80v'", value)
}
