package kube

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
)

func TestSecretValuesAreConcealed(t *testing.T) {
	// Its values are "Stored!Value", "postgres" and "shop".
	const stored = `{"kind": "Secret", "data": {"a": "U3RvcmVkIVZhbHVl", "b": "cG9zdGdyZXM=", "c": "c2hvcA=="}}`
	const message = "U3RvcmVkIVZhbHVl Stored!Value Sent!Value postgres shop"
	for name, c := range map[string]struct {
		kind, method    string
		status          int
		answer, warning string
		want            string
	}{
		"a read":                {"Secret", "GET", 200, stored, "", "******** ******** Sent!Value postgres shop"},
		"a write":               {"Secret", "PATCH", 200, stored, "", "******** ******** ******** postgres shop"},
		"a write with warnings": {"Secret", "PATCH", 200, stored, `299 - "look"`, "******** ******** ******** ******** shop"},
		"a denial":              {"Secret", "PATCH", 400, `{"kind": "Status", "message": "admission webhook denied the request"}`, "", "******** ******** ******** ******** shop"},
		"a conflict":            {"Secret", "PATCH", 409, `{"kind": "Status"}`, "", "U3RvcmVkIVZhbHVl Stored!Value ******** postgres shop"},
		"another kind":          {"ConfigMap", "PATCH", 200, stored, "", message},
	} {
		t.Run(name, func(t *testing.T) {
			client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					fmt.Fprint(w, stored)
					return
				}
				w.Header().Set("Warning", c.warning)
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.answer)
			})
			ref := Resource{Version: "v1", Kind: c.kind, Plural: "objects", Namespaced: true}.Ref("shop", "db")
			var err error
			if c.method == http.MethodGet {
				_, err = client.Get(t.Context(), ref)
			} else {
				_, err = client.Patch(t.Context(), ref, types.MergePatchType, map[string]any{"stringData": map[string]any{"d": "Sent!Value"}}, WriteOptions{})
			}
			assert.Equal(t, c.status != http.StatusOK, err != nil)
			assert.Equal(t, c.want, client.task.Scrub(message))
		})
	}
}
