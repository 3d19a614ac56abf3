package pack

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/project"
)

// content is what Ansible or a reader looks for in a collection. The Go source stays behind.
var content = []string{
	"plugins", "meta", "roles", "playbooks", "extensions", "docs", "changelogs",
	"CHANGELOG.md", "CHANGELOG.rst", "COPYING", "LICENSE", "LICENSE.md", "LICENSE.txt", "LICENSES", "NOTICE", "bindep.txt", "requirements.txt",
}

func loadSources(p *project.Project) (*collection.Collection, error) {
	paths := slices.DeleteFunc(slices.Clone(content), func(name string) bool {
		_, err := os.Stat(p.Path(name))
		return err != nil
	})
	paths = append(paths, p.Readme)
	if p.LicenseFile != "" {
		paths = append(paths, p.LicenseFile)
	}
	c, err := collection.Load(p.Dir)
	if err != nil {
		return nil, err
	}
	ignored := ignoredBy(p.BuildIgnore)
	for _, name := range paths {
		if err := c.AddExcept(p.Path(name), name, 0o644, ignored); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(c.Files, func(name string, _ collection.File) bool {
		return strings.HasPrefix(name, "plugins/") && path.Ext(name) == ".go"
	})
	return c, nil
}

// dropIgnored applies build_ignore to what was generated. The binaries are no part of the source, so a pattern
// for a folder of that name there does not reach them.
func dropIgnored(c *collection.Collection, patterns []string) {
	ignored := ignoredBy(patterns)
	maps.DeleteFunc(c.Files, func(name string, _ collection.File) bool {
		return ignored(name) && !strings.HasPrefix(name, binariesFolder)
	})
}

// ignoredBy reads build_ignore as ansible-galaxy does: * also matches a slash, and a folder takes its files with it.
func ignoredBy(patterns []string) func(name string) bool {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[`, "[", `\]`, "]")
	var all []*regexp.Regexp
	for _, pattern := range patterns {
		compiled, err := regexp.Compile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "(/|$)")
		if err != nil {
			compiled = regexp.MustCompile("^" + regexp.QuoteMeta(pattern) + "(/|$)")
		}
		all = append(all, compiled)
	}
	return func(name string) bool {
		return slices.ContainsFunc(all, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
	}
}
