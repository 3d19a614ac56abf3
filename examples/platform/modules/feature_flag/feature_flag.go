// Package featureflag turns a feature on or off.
//
// The service answers a GET of `/flags/NAME` with `{"enabled": true}` or false, and takes the same in a PUT.
package featureflag

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/httpclient"
)

// Module is feature_flag.
var Module = ansible.Define(ansible.Spec{Name: "feature_flag", Diff: true}, run)

type options struct {
	// The service's address.
	URL string `opt:"url,required"`
	// A bearer token.
	Token string `opt:"token,required,secret" env:"FLAGS_TOKEN"`
	// The feature.
	Name string `opt:"name,required"`
	// Whether it must be on.
	Enabled bool `opt:"enabled,required"`
	httpclient.Options
}

type flag struct {
	Enabled bool `json:"enabled"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (any, error) {
	client, err := httpclient.New(task, o.Options)
	if err != nil {
		return nil, err
	}
	answer, err := o.send(ctx, client, http.MethodGet, nil)
	if err != nil {
		return nil, err
	}
	live, desired := flag{}, flag{o.Enabled}
	if err := json.Unmarshal(answer, &live); err != nil {
		return nil, fmt.Errorf("the answer for the flag %s is not JSON: %w", o.Name, err)
	}
	if live == desired {
		return nil, nil
	}
	// Without this test the client would refuse the request, and the task would fail.
	if !task.CheckMode {
		body, _ := json.Marshal(desired)
		if _, err := o.send(ctx, client, http.MethodPut, body); err != nil {
			return nil, err
		}
	}
	task.SetChanged()
	task.AddDiff(ansible.Diff{Before: live, After: desired})
	return nil, nil
}

func (o *options) send(ctx context.Context, client *http.Client, method string, body []byte) ([]byte, error) {
	address := strings.TrimRight(o.URL, "/") + "/flags/" + url.PathEscape(o.Name)
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+o.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: the service answered %s", method, address, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<20))
}
