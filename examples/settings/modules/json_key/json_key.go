// Package jsonkey sets or removes a key in a JSON file.
//
// Only that key's text changes. The rest of the file keeps its order, its spacing and the spelling of its numbers.
package jsonkey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// Module is json_key.
var Module = ansible.Define(ansible.Spec{Name: "json_key", Group: "settings", Diff: true}, run)

type options struct {
	// The file, which holds one object. It is created if need be, but its folder is not.
	Path string `opt:"path,required,path"`
	// The key. `server.port` is `port` in the object `server`, which is created if need be. `\.` is a dot in a name.
	Key string `opt:"key,required"`
	// The value, of any type, also null. Required if `state` is `present`.
	Value any `opt:"value"`
	// Whether the key must exist.
	State string `opt:"state" default:"present" choices:"present,absent"`
	ansible.FileOptions
}

func run(_ context.Context, task *ansible.Task, o *options) (any, error) {
	if o.State == "present" && o.Value == nil && !task.GivenAsNull("value") {
		return nil, errors.New("state is present but all of the following are missing: value")
	}
	names := splitKey(o.Key)
	if slices.Contains(names, "") {
		return nil, fmt.Errorf(`the key %q has an empty name: write a dot that is part of a name as \.`, o.Key)
	}
	_, err := task.EditFile(ansible.File{Path: o.Path, FileOptions: o.FileOptions}, func(old []byte) ([]byte, error) {
		edited, err := edit(old, names, o.Value, o.State == "absent")
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", o.Path, err)
		}
		return edited, nil
	})
	return nil, err
}

func splitKey(key string) []string {
	var names []string
	for _, part := range strings.Split(key, ".") {
		if last := len(names) - 1; last >= 0 && strings.HasSuffix(names[last], `\`) {
			names[last] = strings.TrimSuffix(names[last], `\`) + "." + part
		} else {
			names = append(names, part)
		}
	}
	return names
}
