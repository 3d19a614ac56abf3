package random

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

type object = map[string]any

// task is one task of a module of ours. Keywords are its other keys, such as when and register.
type task struct {
	module         string
	args, keywords object
}

// playbook is a list of tasks, and what is edited by hand before its preview.
type playbook struct {
	site  *site
	name  string
	edits []edit
	tasks []task
}

// play is the playbook as Ansible reads it. It goes on after a failure, so that it spoils no other play of the run.
func (p *playbook) play() object {
	var tasks []object
	for i, t := range p.tasks {
		written := object{"name": fmt.Sprintf("%s: %d %s", p.name, i+1, t.module), "kubego.core." + t.module: t.args}
		maps.Copy(written, t.keywords)
		tasks = append(tasks, written)
	}
	return object{"name": p.name, "hosts": "localhost", "gather_facts": false, "ignore_errors": true, "tasks": tasks}
}

// drawer draws for one site. It never reads the cluster, so a seed always gives the same playbooks.
type drawer struct {
	*site
	random *rand.Rand
	drawn  int

	// themes are those of the latest playbook. With only a few, its tasks meet on the same objects.
	themes []theme
	// These say that its tasks so far leave the spare namespace, the CRD and the Node in place.
	hasSpare, hasKind, hasNode bool
}

func newDrawer(s *site) *drawer { return &drawer{site: s, random: rand.New(rand.NewPCG(s.seed, 0))} }

func pick[T any](d *drawer, choices ...T) T { return choices[d.random.IntN(len(choices))] }

func (d *drawer) oneIn(n int) bool { return d.random.IntN(n) == 0 }

// playbook draws five to ten tasks.
func (d *drawer) playbook() *playbook {
	d.drawn++
	d.themes = []theme{pick(d, themes...), pick(d, themes...)}
	d.hasSpare, d.hasKind, d.hasNode = false, false, false
	p := &playbook{site: d.site, name: fmt.Sprintf("seed %d, playbook %d", d.seed, d.drawn)}
	for range d.random.IntN(4) {
		p.edits = append(p.edits, d.edit())
	}
	// A draw is at most three tasks.
	for length := 5 + d.random.IntN(4); len(p.tasks) < length; {
		p.tasks = append(p.tasks, d.tasks()...)
	}
	return p
}

// tasks draws one task, after any that it needs, on the themes of the latest playbook.
func (d *drawer) tasks() []task {
	from := pick(d, d.themes...)
	if d.oneIn(8) {
		from = pick(d, themes...)
	}
	return pick(d, from...)(d)
}

// edit draws what someone does by hand, also to the objects of a release or a set.
func (d *drawer) edit() edit {
	k := pick(d, configMaps, configMaps, secrets, deployments, services)
	target := address{k, d.home, d.anyName(k)}
	switch d.random.IntN(5) {
	case 0:
		return edit{verb: "delete", target: target}
	case 1:
		target.name = d.name()
		return edit{"create", target, d.definition(k, target.name)}
	}
	return edit{"patch", target, d.patch(k)}
}

// start draws the state in which the first playbook finds the site. Its tasks need no Ansible.
func (d *drawer) start() (edits []edit, tasks []task) {
	edits = []edit{{"create", address{namespaces, "", d.home}, d.definition(namespaces, d.home)}}
	for _, k := range []*kind{configMaps, secrets, deployments, services} {
		for _, name := range []string{"a", "b"} {
			if !d.oneIn(3) {
				edits = append(edits, edit{"create", address{k, d.home, name}, d.definition(k, name)})
			}
		}
	}
	// A second revision gives a rollback something to do.
	pod := object{"containers": []object{{"name": "main", "image": "nginx:newer"}}}
	tasks = one("k8s", with(d.in(deployments, d.home), "state", "patched", "patch_all", true, "definition", object{"spec": object{"template": object{"spec": pod}}}))
	for range d.random.IntN(3) {
		tasks = append(tasks, task{module: "helm", args: d.releaseArgs(d.home)})
	}
	if d.oneIn(2) {
		tasks = append(tasks, task{module: "k8s", args: d.setArgs(d.home)})
	}
	return edits, tasks
}

func (d *drawer) namespace() string {
	if d.hasSpare && !d.oneIn(4) {
		return d.spare
	}
	return d.home
}

func (d *drawer) name() string  { return pick(d, "a", "a", "b") }
func (d *drawer) color() string { return pick(d, "red", "green", "blue") }
func (d *drawer) tier() string  { return pick(d, "gold", "iron") }

func (d *drawer) selector() []string {
	return []string{pick(d, "tier=gold", "tier=iron", "tier", "tier,tier notin (gold)")}
}

// anyName may also give the name of an object that belongs to the release or the set.
func (d *drawer) anyName(k *kind) string {
	if len(k.managed) > 0 && d.oneIn(3) {
		return pick(d, k.managed...)
	}
	return d.name()
}

func (d *drawer) data() object {
	data := object{"color": d.color()}
	if d.oneIn(2) {
		data["shade"] = d.color()
	}
	return data
}

func (d *drawer) ports() []object {
	ports := []object{{"name": "web", "port": 80, "targetPort": pick(d, 80, 8080)}}
	if d.oneIn(2) {
		ports = append(ports, object{"name": "admin", "port": 81})
	}
	return ports
}

// definition draws a whole object. No scheduler takes a workload's pods, so they cost next to nothing.
func (d *drawer) definition(k *kind, name string) object {
	metadata := object{"name": name}
	if !d.oneIn(4) {
		metadata["labels"] = object{"tier": d.tier()}
	}
	definition := object{"apiVersion": d.apiVersion(k), "kind": k.name, "metadata": metadata}
	switch k {
	case configMaps:
		definition["data"] = d.data()
	case secrets:
		definition["stringData"] = d.data()
	case services:
		definition["spec"] = object{"ports": d.ports()}
	case widgets:
		definition["spec"] = with(d.data(), "replicas", d.random.IntN(3))
	case deployments:
		container := object{"name": "main", "image": "nginx:" + d.color()}
		if d.oneIn(2) {
			container["env"] = []object{{"name": pick(d, "A", "B"), "value": d.color()}}
		}
		labels := object{"app": name}
		definition["spec"] = object{"replicas": d.random.IntN(2), "selector": object{"matchLabels": labels}, "template": object{
			"metadata": object{"labels": labels}, "spec": object{"schedulerName": "none", "containers": []object{container}},
		}}
	case pods:
		definition["spec"] = object{"nodeName": d.node, "terminationGracePeriodSeconds": 0, "containers": []object{{"name": "main", "image": "pause"}}}
	case crds:
		spec := object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
		definition["spec"] = object{
			"group": d.group, "scope": "Namespaced", "names": object{"kind": widgets.name, "plural": widgets.plural},
			"versions": []object{{
				"name": "v1", "served": true, "storage": true,
				"schema":       object{"openAPIV3Schema": object{"type": "object", "properties": object{"spec": spec, "status": spec}}},
				"subresources": object{"scale": object{"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}},
			}},
		}
	}
	return definition
}

// patch draws a merge patch.
func (d *drawer) patch(k *kind) object {
	content := object{pick(d, "color", "shade"): d.color()}
	switch relabel := d.oneIn(2); {
	case relabel:
	case k == configMaps:
		return object{"data": pick(d, content, content, object{"shade": nil})}
	case k == secrets:
		return object{"stringData": content}
	case k == widgets:
		return object{"spec": content}
	case k == deployments:
		return object{"spec": object{"replicas": d.random.IntN(3)}}
	}
	return object{"metadata": object{"labels": object{"tier": pick[any](d, "gold", "iron", "gold", "iron", nil)}}}
}

// with returns a copy that also has the keys and values.
func with(base object, pairs ...any) object {
	result := object{}
	maps.Copy(result, base)
	for pair := range slices.Chunk(pairs, 2) {
		result[pair[0].(string)] = pair[1]
	}
	return result
}
