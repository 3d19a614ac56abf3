//go:build bench

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPreview(t *testing.T) {
	b := newDeployBench(t)
	b.moveFar()
	into := func(namespace string) func() {
		file := b.WriteFile(namespace+".yml", "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}\n"+b.ReadFile(initial.manifest()))
		return func() {
			run := b.Command("ansible", "localhost", "--check", "-m", "kubego.core.k8s", "-a", "src="+file+" namespace="+namespace).OK()
			require.Contains(t, run.Stdout, "localhost | CHANGED")
		}
	}
	seconds := medians(func() {}, into(b.Namespace), into(b.Namespace+"-new"))
	fmt.Printf("\nA preview of 60 objects: %.2f s into a namespace that exists, %.2f s into a new one, %.1f times as long (goal: at most 1.4).\n\n",
		seconds[0], seconds[1], seconds[1]/seconds[0])
}

func TestPreviewGrowth(t *testing.T) {
	b := newBench(t)
	b.WriteFile("site.yml", strings.NewReplacer("\t", "", "NEW", b.Namespace+"-new").Replace(`
		- hosts: localhost
		  gather_facts: false
		  tasks:
		    - kubego.core.k8s: {kind: Namespace, name: NEW}
		    - kubego.core.k8s: {src: "{{ file }}", namespace: NEW, apply: true}
		    - {kubego.core.k8s: {src: "{{ file }}", namespace: NEW, apply: true}, register: again, failed_when: again is changed}
		    - {kubego.core.k8s: {state: absent, kind: ConfigMap, namespace: NEW, delete_all: true}, register: gone, failed_when: gone is not changed}
	`))
	var previews []func()
	var megabytes []float64
	for _, count := range []int{400, 4000} {
		file := fmt.Sprint(count, ".yml")
		b.writeConfigMaps(file, count)
		preview := func() {
			b.Command("./peak", filepath.Join(b.Tool(b.Ansible, ""), "ansible-playbook"), "site.yml", "--check", "-e", "file="+file).OK()
		}
		_, peak := b.cost(preview)
		previews, megabytes = append(previews, preview), append(megabytes, peak)
	}
	seconds := medians(func() {}, previews...)
	fmt.Printf("\nA preview that creates, compares and deletes 400 objects takes %.2f s and %.0f MB, and with 4,000 %.2f s and %.0f MB: %.1fx, %.1fx (goal: at most 10x).\n\n",
		seconds[0], megabytes[0], seconds[1], megabytes[1], seconds[1]/seconds[0], megabytes[1]/megabytes[0])
}
