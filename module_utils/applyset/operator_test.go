package applyset

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/rest"
)

func TestDecideUnderAnOperator(t *testing.T) {
	user := base64.URLEncoding.EncodeToString([]byte(`{"apiVersion": "example.com/v1", "kind": "Shop", "name": "own", "uid": "own", "Namespace": "shop"}`))
	named := operatorOf(&rest.Config{Host: "http://" + user + "@localhost:8888"}, item(t, "Secret record", owners("Shop first")).object)
	byHand := operatorOf(&rest.Config{Host: "https://api", Username: "admin"}, item(t, "Secret record", owners("Shop own")).object)
	ours := labelledBy("kubego")
	annotated := func(name string) string {
		return "annotations: {" + ownerKindAnnotation + ": Shop.example.com, " + ownerNameAnnotation + ": shop/" + name + "}"
	}
	for name, c := range map[string]struct {
		metadata      []string
		named, byHand action
	}{
		"owned by the custom resource": {[]string{ours, owners("Shop own")}, prune, prune},
		"controlled by it":             {[]string{ours, owners("Shop own!")}, prune, keep},
		"and by a controller":          {[]string{ours, owners("Shop own", "Pod other!")}, keep, keep},
		"owned by another one":         {[]string{ours, owners("Shop first")}, keep, keep},
		"label of unknown origin":      {[]string{labelledBy("controller"), owners("Shop own")}, keep, keep},
		"annotated with it":            {[]string{ours, annotated("own")}, prune, prune},
		"annotated with another one":   {[]string{ours, annotated("first")}, keep, prune},
	} {
		for want, o := range map[*action]operator{&c.named: named, &c.byHand: byHand} {
			got, _ := membership{managers: []string{"kubego"}, operator: o}.decide(item(t, "Secret a", c.metadata...).object)
			assert.Equal(t, *want, got, "%s, custom resource %q", name, o.Name)
		}
	}
}
