package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"kubego/sdk/project"
)

const changelogFile = "changelogs/changelog.yaml"

// What a user must act on comes first. Any other section follows these.
var sectionOrder = []string{"release_summary", "breaking_changes", "removed_features", "security_fixes", "major_changes", "minor_changes", "deprecated_features", "bugfixes", "known_issues"}

func (o outputs) addReleaseNotes(p *project.Project) error {
	changelog, err := os.ReadFile(p.Path(changelogFile))
	if errors.Is(err, fs.ErrNotExist) {
		log.Printf("Warning: the release has no notes, because there is no %s", changelogFile)
		return nil
	}
	if err == nil {
		o["RELEASE-NOTES.md"], err = releaseNotes(changelog, p.FullName(), p.Version)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.Path(changelogFile), err)
	}
	return nil
}

// releaseNotes turns one release in antsibull-changelog's format into Markdown.
func releaseNotes(changelog []byte, name, version string) ([]byte, error) {
	var parsed struct {
		Releases map[string]struct {
			Date    string         `json:"release_date"`
			Changes map[string]any `json:"changes"`
		} `json:"releases"`
	}
	if err := yaml.Unmarshal(changelog, &parsed); err != nil {
		return nil, err
	}
	release := parsed.Releases[version]
	if len(release.Changes) == 0 {
		return nil, fmt.Errorf("there are no changes for %s: add them under releases", version)
	}
	notes := fmt.Appendf(nil, "# %s %s\n", name, version)
	if release.Date != "" {
		notes = fmt.Appendf(notes, "\nReleased on %s.\n", release.Date)
	}
	for _, section := range slices.Concat(sectionOrder, slices.Sorted(maps.Keys(release.Changes))) {
		switch content := release.Changes[section].(type) {
		case string:
			notes = fmt.Appendf(notes, "\n%s\n", markdown(content))
		case []any:
			notes = fmt.Appendf(notes, "\n## %s%s\n\n", strings.ToUpper(section[:1]), strings.ReplaceAll(section[1:], "_", " "))
			for _, entry := range content {
				text, ok := entry.(string)
				if !ok {
					return nil, fmt.Errorf("an entry in %s of %s is not text, so put it in quotes: %v", section, version, entry)
				}
				notes = fmt.Appendf(notes, "- %s\n", strings.ReplaceAll(markdown(text), "\n", "\n  "))
			}
		}
		delete(release.Changes, section)
	}
	return notes, nil
}

var rstLink = regexp.MustCompile("`([^`<]+?)\\s+<([^>]+)>`__?")

// markdown converts the code and the links of reStructuredText.
func markdown(text string) string {
	return strings.ReplaceAll(rstLink.ReplaceAllString(strings.TrimSpace(text), "[$1]($2)"), "``", "`")
}
