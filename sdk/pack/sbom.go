package pack

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kubego/sdk/collection"
)

// component and dependency are the parts of CycloneDX 1.6 that the SBOM uses.
type component struct {
	Type    string              `json:"type"`
	Ref     string              `json:"bom-ref"`
	Name    string              `json:"name"`
	Version string              `json:"version"`
	PURL    string              `json:"purl,omitempty"`
	Hashes  []map[string]string `json:"hashes,omitempty"`
}

type dependency struct {
	Ref       string   `json:"ref"`
	DependsOn []string `json:"dependsOn"`
}

// sbom lists a collection's binaries, before they are compressed, and the Go modules that each says it holds.
// It has no time and no serial number, so that it is reproducible.
func sbom(c *collection.Collection) ([]byte, error) {
	version := fmt.Sprint(c.Info["version"])
	var binaries []component
	libraries, graph := map[string]component{}, []dependency{{Ref: c.Name()}}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if !strings.HasPrefix(name, binariesFolder) {
			continue
		}
		data := c.Files[name].Data
		info, err := buildinfo.Read(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("cannot read the modules in %s: %w", name, err)
		}
		hash := map[string]string{"alg": "SHA-256", "content": fmt.Sprintf("%x", sha256.Sum256(data))}
		binaries = append(binaries, component{Type: "application", Ref: name, Name: name, Version: version, Hashes: []map[string]string{hash}})
		uses := dependency{Ref: name}
		for _, library := range librariesIn(info) {
			libraries[library.Ref], uses.DependsOn = library, append(uses.DependsOn, library.Ref)
		}
		graph[0].DependsOn = append(graph[0].DependsOn, name)
		graph = append(graph, uses)
	}
	sorted := slices.SortedFunc(maps.Values(libraries), func(a, b component) int { return strings.Compare(a.Ref, b.Ref) })
	data, err := json.MarshalIndent(map[string]any{
		"bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
		"metadata":     map[string]any{"component": component{Type: "application", Ref: c.Name(), Name: c.Name(), Version: version}},
		"components":   slices.Concat(binaries, sorted),
		"dependencies": graph,
	}, "", " ")
	return append(data, '\n'), err
}

func librariesIn(info *buildinfo.BuildInfo) []component {
	library := func(path, version string) component {
		purl := "pkg:golang/" + path + "@" + strings.ReplaceAll(version, "+", "%2B")
		return component{Type: "library", Ref: purl, Name: path, Version: version, PURL: purl}
	}
	// Scanners know the standard library by this name.
	all := []component{library("stdlib", strings.TrimPrefix(strings.Fields(info.GoVersion)[0], "go"))}
	for _, module := range info.Deps {
		// A module that a folder replaces keeps its name, since the folder's is a path on this machine.
		if module.Replace != nil && strings.HasPrefix(module.Replace.Version, "v") {
			module = module.Replace
		}
		all = append(all, library(module.Path, module.Version))
	}
	return all
}
