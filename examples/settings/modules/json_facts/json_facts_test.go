package jsonfacts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kubego/module_utils/ansible/ansibletest"
)

func onFile(t *testing.T, text string) ansibletest.Args {
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ansibletest.Args{"path": path}
}

func TestFacts(t *testing.T) {
	args := onFile(t, "\ufeff{\r\n\"server\": {\r\n\"port\": 8080}, \"id\": 12345678901234567891}")
	for _, result := range []*ansibletest.Result{ansibletest.Run(t, Module, args), ansibletest.RunCheckMode(t, Module, args)} {
		if result.Changed || result.Get("ansible_facts.settings.server.port") != 8080 || !strings.Contains(result.JSON, "12345678901234567891") {
			t.Errorf("the result is %s", result.JSON)
		}
	}
}

func TestAMissingFileIsAWarning(t *testing.T) {
	result := ansibletest.Run(t, Module, ansibletest.Args{"path": filepath.Join(t.TempDir(), "missing.json")})
	if len(result.Warnings) != 1 || !strings.Contains(result.JSON, `"settings":{}`) {
		t.Errorf("the result is %s", result.JSON)
	}
}

func TestOtherContentIsRefused(t *testing.T) {
	for _, text := range []string{"[]", "null", "{} {}", "port = 80"} {
		ansibletest.Fails(t, Module, onFile(t, text), "does not hold a JSON object")
	}
}
