package kube

import (
	"context"
	"net/http"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
)

// secretRequest reads or writes one Secret, and conceals the values that it sends and receives.
//
// A value such as "postgres" is often the name of another object too, which messages must still be
// able to say. So a value that is a valid name is concealed only once the server has refused a
// write or warned about it, which is when its text may quote the Secret.
func (c *Client) secretRequest(ctx context.Context, ref Ref, request Request) (*Object, error) {
	warned := false
	request.onWarning = func() { warned = true }
	answer, err := c.objectRequest(ctx, ref, request)

	var sent map[string]any
	_ = utiljson.Unmarshal(request.Body, &sent) // a read has no body, and a JSON patch is not a Secret
	values := secretValues(ref, sent)
	if answer != nil {
		values = append(values, secretValues(ref, answer.Object)...)
	}
	code := StatusCode(err)
	refused := request.Method != "" && code != 0 && code != http.StatusNotFound
	denied := refused && strings.Contains(err.Error(), "denied")
	// Admission sees the stored values, which a task that found the Secret in a list never read singly.
	if (denied || warned && err != nil) && request.Method != http.MethodPost {
		if stored, err := c.objectRequest(ctx, ref, Request{}); err == nil {
			values = append(values, secretValues(ref, stored.Object)...)
		}
	}
	// An ordinary conflict is retried, and quotes nothing.
	if mayQuote := warned || denied || refused && code != http.StatusConflict; !mayQuote {
		values = slices.DeleteFunc(values, func(value string) bool { return len(validation.IsDNS1123Label(value)) == 0 })
	}
	c.Conceal(values...)
	return answer, err
}

// secretValues leaves out a value that equals the Secret's name or namespace, which every message says.
func secretValues(ref Ref, secret map[string]any) []string {
	return slices.DeleteFunc(diff.SecretValues(nested.With(secret, "Secret", "kind")), func(value string) bool {
		return value == ref.Name || value == ref.Namespace
	})
}
