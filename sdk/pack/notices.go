package pack

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"kubego/sdk/project"
)

const noticesFile = "THIRD-PARTY-NOTICES.txt"

var legalFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)([.-](md|txt|apache|mit|bsd|libyaml))?$`)

// ansible-test refuses typographic quotes in any file.
var plainQuotes = strings.NewReplacer("\u2018", "'", "\u2019", "'", "\u201c", `"`, "\u201d", `"`)

// notices gathers the licences of Go and of each module in a platform's binaries, which those
// licences ask of whoever hands the binaries on. It keeps them by the module's name and version.
func notices(packages *project.Packages, into map[string]string) error {
	folders := map[string]string{}
	for _, linked := range packages.Linked() {
		switch module := linked.Module; {
		case module == nil && linked.Root != "":
			folders["Go"] = linked.Root
		case module == nil || module.Main:
		default:
			// A vendored module has no Dir of its own.
			folders[module.Path+"@"+module.Version] = strings.TrimSuffix(linked.Dir, strings.TrimPrefix(linked.ImportPath, module.Path))
		}
	}
	for module, folder := range folders {
		if into[module] != "" {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if legalFile.MatchString(entry.Name()) {
				text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
				if err != nil {
					return err
				}
				into[module] += fmt.Sprintf("======== %s: %s\n\n%s\n", module, entry.Name(), plainQuotes.Replace(string(text)))
			}
		}
		if into[module] == "" {
			log.Printf("%s has no licence file in %s, and is missing from %s", module, folder, noticesFile)
		}
	}
	return nil
}
