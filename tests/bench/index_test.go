//go:build bench

package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
)

const indexBytes = 30e6

// installFromBigRepository adds a repository on loopback, with an index the size of the largest public ones, and installs its one real chart.
func installFromBigRepository(b bench) {
	b.Command("helm", "create", "shop").OK()
	b.Command("helm", "package", "shop", "--destination", "site").OK()
	b.Command("helm", "repo", "index", "site").OK()
	var before, after strings.Builder
	for i := 0; before.Len()+after.Len() < indexBytes; i++ {
		writeEntry(&before, fmt.Sprintf("a%04d", i))
		writeEntry(&after, fmt.Sprintf("z%04d", i))
	}
	b.WriteFile("site/index.yaml", strings.NewReplacer(
		"entries:\n", "entries:\n"+before.String(), "\ngenerated:", "\n"+after.String()+"generated:",
	).Replace(b.ReadFile("site/index.yaml")))
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(b.Dir, "site"))))
	b.t.Cleanup(server.Close)
	b.Command("helm", "repo", "add", "big", server.URL).OK()
	b.Command("helm", "install", "shop", "big/shop", "--namespace", b.Namespace, "--set-json", "replicaCount=0").OK()
}

func writeEntry(index *strings.Builder, name string) {
	fmt.Fprintf(index, "  %s:\n", name)
	for version := 200; version > 0; version-- {
		fmt.Fprintf(index, `  - annotations:
      category: Infrastructure
      licenses: Apache-2.0
    apiVersion: v2
    appVersion: 1.%[2]d.0
    created: "2026-01-02T03:04:05Z"
    dependencies:
    - name: common
      repository: file://../common
      version: 2.x.x
    description: A chart that only makes this index as long as those of large public
      repositories are.
    digest: %064[2]x
    keywords:
    - web
    - server
    name: %[1]s
    urls:
    - %[1]s-1.%[2]d.0.tgz
    version: 1.%[2]d.0
`, name, version)
	}
}
