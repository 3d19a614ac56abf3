package helm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/internal/valuemap"
	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

const maxValuesBytes = 16 << 20

// Values is the options that supply a chart's values.
type Values struct {
	// Values files: paths, URLs, or addresses that a downloader plugin serves. A later one overrides an earlier one.
	// A path means the task's host. A relative one that the host lacks is searched on the controller like `files/`, over
	// any connection. A file on the controller may be vaulted, and its plain text is written to no file there.
	ValuesFiles []string `opt:"values_files,vault,fallback" default:"[]"`
	// Values, which override those of `values_files`.
	ReleaseValues map[string]any `opt:"release_values,private" aliases:"values" default:"{}"`
	// Values as `helm --set` and its kin take them, which override all others.
	SetValues []setValue `opt:"set_values,private"`
}

// setValue is one item of set_values.
type setValue struct {
	// `key=value`, or several joined by commas. A `raw` one that is one quoted shell word loses its quotes.
	Value string `opt:"value,required,private"`
	// How the value is read: as by `--set`, `--set-string`, `--set-json` or `--set-file`.
	ValueType string `opt:"value_type" default:"raw" choices:"raw,string,json,file"`
}

// merge keeps Helm's order: files, then set values by type, whatever their order in the list.
func (v Values) merge(ctx context.Context, task *ansible.Task, files *home.Home) (map[string]any, error) {
	read := func(location string) ([]byte, error) {
		if !download.IsURL(location) {
			location = ansible.ExpandPath(location)
		}
		return files.Downloads.Read(ctx, location, maxValuesBytes)
	}
	merged := map[string]any{}
	for _, location := range v.ValuesFiles {
		name, _, _ := strings.Cut(location, "?")
		var err error
		data, attached := task.Vaulted(ansible.ExpandPath(location))
		if !attached {
			data, err = read(location)
		} else if len(data) > maxValuesBytes {
			err = text.TooLarge(maxValuesBytes)
		}
		if err == nil {
			data, err = text.Decode(data)
		}
		if errors.Is(err, text.ErrVaulted) {
			err = errors.New("it is vaulted, and only a file on the controller can be decrypted; keep it in a files/ folder there alone, and give its relative path")
		}
		if err != nil {
			return nil, fmt.Errorf("values file %s: %w", name, err)
		}
		documents, err := manifest.Dictionaries("values file "+name, data)
		if err != nil {
			return nil, err
		}
		if len(documents) > 1 {
			task.Warn("Only the first document of values file %s is used, as in Helm 3.", name)
		}
		if len(documents) > 0 {
			merged = valuemap.Overlay(merged, valuemap.AsStored(documents[0]))
		}
	}
	merged = valuemap.Overlay(merged, valuemap.AsStored(v.ReleaseValues))
	for _, kind := range []string{"json", "raw", "string", "file"} {
		for i, item := range v.SetValues {
			if item.ValueType != kind {
				continue
			}
			if err := item.applyTo(merged, read); err != nil {
				return nil, fmt.Errorf("set_values item %d: %w", i+1, err)
			}
		}
	}
	return merged, nil
}

func (s setValue) applyTo(values map[string]any, read func(string) ([]byte, error)) error {
	var err, unreadable error
	switch s.ValueType {
	case "json":
		err = strvals.ParseJSON(s.Value, values)
	case "raw":
		err = strvals.ParseInto(s.Value, values)
	case "string":
		err = strvals.ParseIntoString(s.Value, values)
	case "file":
		err = strvals.ParseIntoFile(s.Value, values, func(location []rune) (any, error) {
			var data []byte
			data, unreadable = read(string(location))
			return string(data), unreadable
		})
	}
	if unreadable == nil && err != nil {
		// The parser's error quotes the text.
		return fmt.Errorf(`it is not key=value of type %s, or its key clashes with another value; write a comma in a value as \,`, s.ValueType)
	}
	return unreadable
}
