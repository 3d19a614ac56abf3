package main

import (
	"encoding/json"
	"os"
	"strings"

	"sigs.k8s.io/yaml"

	"kubego/sdk/generate"
	"kubego/sdk/project"
)

// addConnectionOptions copies the options in the connection plugin's DOCUMENTATION to JSON, which it can load in every task.
func addConnectionOptions(p *project.Project, output *generate.Output) {
	source, err := os.ReadFile(p.Path("plugins/connection/kubectl.py"))
	must(err)
	_, documentation, _ := strings.Cut(string(source), `DOCUMENTATION = """`)
	documentation, _, _ = strings.Cut(documentation, `"""`)
	file := struct {
		Notice  string         `json:"notice"`
		Options map[string]any `json:"options"`
	}{Notice: generate.Notice}
	must(yaml.Unmarshal([]byte(documentation), &file))
	data, err := json.MarshalIndent(file, "", " ")
	must(err)
	output.Files["plugins/plugin_utils/kubectl_options.json"] = string(data) + "\n"
}
