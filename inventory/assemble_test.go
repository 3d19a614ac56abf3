package inventory

import (
	"flag"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func hostOf(c *cluster, objectType, namespace, name, uid string) *host {
	h := (&metadata{Name: name, Namespace: namespace, UID: uid}).newHost(name, objectType, "")
	h.cluster = c
	return h
}

func members(r *result, name string) []string {
	found := slices.Clone(r.Groups[name].Hosts)
	for _, child := range r.Groups[name].Children {
		found = append(found, members(r, child)...)
	}
	return found
}

func TestClashingNamesAreQualified(t *testing.T) {
	one, two := &cluster{name: "one"}, &cluster{name: "two"}
	r := assemble([]*cluster{one, two}, []*host{
		hostOf(one, "service", "a", "alone", "1"), hostOf(&cluster{name: "one"}, "service", "a", "alone", "1"),
		hostOf(one, "service", "a", "db", "2"), hostOf(one, "service", "b", "db", "3"),
		hostOf(one, "service", "a", "api", "4"), hostOf(two, "service", "a", "api", "5"),
		hostOf(one, "service", "a", "web", "6"), hostOf(one, "route", "a", "web", "7"),
		hostOf(one, "service", "a", "localhost", "8"), hostOf(one, "service", "a", "two", "9"),
	})
	assert.ElementsMatch(t,
		[]string{"alone", "db.a", "db.b", "api.one", "api.two", "web.service", "web.route", "localhost.service", "two.service"},
		slices.Collect(maps.Keys(r.Hostvars)))
	assert.Equal(t, []string{"namespace_b"}, r.Groups["one"].Children)
	assert.Equal(t, []string{"api.two"}, members(r, "two"))
}

func TestEveryObjectIsOneHostOfItsOwnClusterOnly(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	words := rapid.SampledFrom([]string{"a", "b", "a.a", "a.b", "a.2", "a.one", "a.service", "one", "all"})
	rapid.Check(t, func(t *rapid.T) {
		clusters := []*cluster{{name: "one"}, {name: "two"}, {name: "two"}}
		hosts := make([]*host, rapid.IntRange(0, 30).Draw(t, "count"))
		for i := range hosts {
			hosts[i] = hostOf(rapid.SampledFrom(clusters).Draw(t, "cluster"), rapid.SampledFrom([]string{"service", "route"}).Draw(t, "type"),
				rapid.SampledFrom([]string{"a", "b", "one"}).Draw(t, "namespace"), words.Draw(t, "name"), fmt.Sprint(i))
		}
		r := assemble(clusters, hosts)
		require.Len(t, r.Hostvars, len(hosts))
		for name, variables := range r.Hostvars {
			assert.NotContains(t, r.Groups, name)
			for _, c := range clusters {
				assert.Equal(t, variables["cluster_name"] == c.name, slices.Contains(members(r, c.name), name))
			}
		}
	})
}

func TestDefaultNameHoldsNoCredential(t *testing.T) {
	server, err := url.Parse("https://me:secret@api.example.com:6443/")
	require.NoError(t, err)
	assert.Equal(t, "api-example-com_6443", defaultName(server))
}
