package random

import (
	"fmt"
	"slices"
)

type (
	// draw gives a task, after at most two that it needs.
	draw func(*drawer) []task
	// theme is draws that bear on each other. One that is listed twice comes twice as often.
	theme []draw
)

var themes = []theme{
	slices.Concat(onAny(configMaps), theme{keys("k8s_configmap"), keys("k8s_configmap"), copyColor, recreate, writeSeveral}),
	slices.Concat(onAny(secrets), theme{keys("k8s_secret"), keys("k8s_secret"), keys("k8s_secret")}),
	slices.Concat(onAny(deployments), theme{scale(deployments), scale(deployments), rollout, rollout, rollBack, job, removeAll(deployments)}),
	slices.Concat(onAny(services), theme{service, service, service, release, removeAll(services)}),
	{release, release, releaseFromRepository, uninstall, rollBackRelease, copyValue, write(configMaps), patch(configMaps), remove(configMaps)},
	{release, release, uninstall, rollBackRelease, scale(deployments), patch(secrets), remove(deployments)},
	{set, set, set, set, removeSet, patch(configMaps), remove(configMaps), removeSelected(secrets)},
	{spare, spareWithObjects, inSpare(set), inSpare(release), inSpare(write(deployments)), inSpare(keys("k8s_secret")), inSpare(job), removeSpare},
	slices.Concat(afterCRD(onAny(widgets)), afterCRD(theme{write(widgets), write(widgets), scale(widgets)}), theme{removeCRD, redefine, redefine}),
	{scale(deployments), scale(deployments), rollout, rollout, rollBack, jsonPatch(deployments), patchSelected(deployments)},
	{taint, taint, cordon, drain},
	{reselect, reselect, editContainer, editContainer, editContainer, write(deployments), applyPolitely(deployments), rollout, rollBack},
	{retype, retype, copySecret, countByField, write(secrets), keys("k8s_secret"), applyPolitely(secrets)},
	{writeStatus, writeStatus, write(services), deleteHeld, write(configMaps), podWithAccount, jobFromCronJob},
	{takeOver, forceRelease, release, rollBackRelease, uninstall, write(configMaps), countByField},
}

func onAny(k *kind) theme {
	return theme{write(k), write(k), write(k), patch(k), patch(k), patchSelected(k), jsonPatch(k), remove(k), removeSelected(k), removeListed(k)}
}

func one(module string, args object) []task { return []task{{module: module, args: args}} }

func (d *drawer) in(k *kind, namespace string) object {
	return object{"api_version": d.apiVersion(k), "kind": k.name, "namespace": namespace}
}

// query is the Jinja for a list of the objects that args name.
func query(args object) string {
	call := "query('kubego.core.k8s'"
	for _, names := range [][2]string{{"api_version", "api_version"}, {"kind", "kind"}, {"namespace", "namespace"}, {"name", "resource_name"}} {
		if value, given := args[names[0]]; given {
			call += fmt.Sprintf(", %s='%s'", names[1], value)
		}
	}
	return call + ")"
}

// ifExists is a task that would fail without its object.
func ifExists(module string, args object) []task {
	return []task{{module, args, object{"when": query(args) + " | length > 0"}}}
}

func (d *drawer) wayToWrite() object {
	serverSide := object{"field_manager": pick(d, "one", "two"), "force_conflicts": true}
	return pick(d, object{}, object{}, object{"apply": true}, object{"apply": true}, object{"apply": true, "server_side_apply": serverSide})
}

func write(k *kind) draw {
	return func(d *drawer) []task {
		args := d.wayToWrite()
		// What a replace takes from a Deployment depends on whether its controller has annotated it yet.
		if k != deployments && d.oneIn(6) {
			args = object{"force": true}
		}
		return one("k8s", with(args, "namespace", d.namespace(), "definition", d.definition(k, d.name())))
	}
}

func patch(k *kind) draw {
	return func(d *drawer) []task {
		return one("k8s", with(d.in(k, d.namespace()), "state", "patched", "name", d.anyName(k), "definition", d.patch(k)))
	}
}

func patchSelected(k *kind) draw {
	return func(d *drawer) []task {
		return one("k8s", with(d.in(k, d.namespace()), "state", "patched", "patch_all", true, "label_selectors", d.selector(), "definition", d.patch(k)))
	}
}

func jsonPatch(k *kind) draw {
	return func(d *drawer) []task {
		operation := object{"op": "add", "path": "/metadata/labels", "value": object{"tier": d.tier()}}
		if k == deployments {
			operation = object{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "nginx:" + d.color()}
		}
		return ifExists("k8s_json_patch", with(d.in(k, d.namespace()), "name", d.name(), "patch", []object{operation}))
	}
}

func remove(k *kind) draw {
	return func(d *drawer) []task {
		return one("k8s", with(d.in(k, d.namespace()), "state", "absent", "name", d.anyName(k)))
	}
}

func removeSelected(k *kind) draw {
	return func(d *drawer) []task {
		return one("k8s", with(d.in(k, d.namespace()), "state", "absent", "label_selectors", d.selector()))
	}
}

func removeAll(k *kind) draw {
	return func(d *drawer) []task {
		return one("k8s", with(d.in(k, d.namespace()), "state", "absent", "delete_all", true))
	}
}

// writeSeveral may name one object twice.
func writeSeveral(d *drawer) []task {
	definitions := []object{d.definition(configMaps, d.name()), d.definition(secrets, d.name()), d.definition(configMaps, d.name())}
	return one("k8s", with(d.wayToWrite(), "namespace", d.namespace(), "definition", definitions, "append_hash", d.oneIn(4)))
}

func removeListed(k *kind) draw {
	return func(d *drawer) []task {
		where := d.in(k, d.namespace())
		return []task{
			{"k8s_info", with(where, "label_selectors", d.selector()), object{"register": "listed"}},
			{"k8s", with(where, "state", "absent", "name", "{{ item }}"), object{"loop": "{{ listed.resources[:1] | map(attribute='metadata.name') | list }}"}},
		}
	}
}

func keys(module string) draw {
	return func(d *drawer) []task {
		args := object{"namespace": d.namespace(), "name": d.name()}
		if d.oneIn(6) {
			return one(module, with(args, "state", "absent"))
		}
		if module == "k8s_secret" && d.oneIn(2) {
			args["generate"] = []string{"password"}
		}
		return one(module, with(args, "data", d.data(), "labels", object{"tier": d.tier()}, "exclusive", d.oneIn(4)))
	}
}

func copyColor(d *drawer) []task {
	namespace := d.namespace()
	color := "{{ " + query(with(d.in(configMaps, namespace), "name", d.anyName(configMaps))) + " | map(attribute='data.color', default='unset') | first | default('missing') }}"
	return one("k8s_configmap", object{"namespace": namespace, "name": d.name(), "data": object{"color": color}})
}

func recreate(d *drawer) []task {
	definition := object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"name": "frozen"}, "immutable": true, "data": d.data()}
	return one("k8s", object{"namespace": d.namespace(), "definition": definition, "apply": true, "recreate_on_immutable": true})
}

func service(d *drawer) []task {
	args := object{"namespace": d.namespace(), "name": d.name()}
	if d.oneIn(5) {
		return one("k8s_service", with(args, "state", "absent"))
	}
	if d.oneIn(3) {
		args["type"] = pick(d, "NodePort", "NodePort", "ClusterIP")
	}
	return one("k8s_service", with(args, "ports", d.ports(), "selector", object{"app": d.name()}, "apply", d.oneIn(2)))
}

func scale(k *kind) draw {
	return func(d *drawer) []task {
		args := with(d.in(k, d.namespace()), "replicas", d.random.IntN(3), "wait", false)
		if d.oneIn(4) {
			args["current_replicas"] = d.random.IntN(2)
		}
		if d.oneIn(2) {
			return one("k8s_scale", with(args, "label_selectors", d.selector()))
		}
		return ifExists("k8s_scale", with(args, "name", d.anyName(k)))
	}
}

func rollout(d *drawer) []task {
	args := with(d.in(deployments, d.namespace()), "state", pick(d, "restarted", "restarted", "paused", "resumed"))
	if args["state"] != "restarted" {
		return one("k8s_rollout", with(args, "label_selectors", d.selector()))
	}
	args["name"] = d.anyName(deployments)
	return []task{{"k8s_rollout", args, object{"when": query(args) + " | rejectattr('spec.paused', 'defined') | list | length > 0"}}}
}

// rollBack first lets the controller number the revisions, as a wait would if the pods could start.
func rollBack(d *drawer) []task {
	args := with(d.in(deployments, d.namespace()), "name", d.name())
	const observed = "ansible_check_mode or not seen.resources or seen.resources[0].status.observedGeneration | default(0) == seen.resources[0].metadata.generation"
	return []task{
		{"k8s_info", args, object{"register": "seen", "until": observed, "retries": 60, "delay": 1}},
		{"k8s_rollback", args, object{"when": "seen.resources | rejectattr('spec.paused', 'defined') | list | length > 0"}},
	}
}

// job ends at once, since it needs no completions.
func job(d *drawer) []task {
	pod := object{"restartPolicy": "Never", "containers": []object{{"name": "main", "image": "busybox:" + d.color()}}}
	definition := object{"spec": object{"completions": 0, "template": object{"spec": pod}}}
	return one("k8s_job", object{"namespace": d.namespace(), "name": "once", "definition": definition, "keep": d.oneIn(4)})
}

func (d *drawer) releaseArgs(namespace string) object {
	values := object{
		"color": d.color(), "tier": d.tier(), "lookup": d.oneIn(2), "replicas": d.random.IntN(2),
		"secret": pick(d, "", "plain", "kept"), "hook": pick(d, "", "", "before-hook-creation", "before-hook-creation,hook-succeeded"),
	}
	return object{"release_name": "shop", "release_namespace": namespace, "chart_ref": d.chart, "release_values": values}
}

func release(d *drawer) []task {
	args := d.releaseArgs(d.namespace())
	switch d.random.IntN(10) {
	case 0, 1:
		args = with(args, "reuse_values", true, "reset_values", false, "release_values", object{"color": d.color()})
	case 2:
		args = with(args, "reuse_values", true, "reset_values", false, "release_values", object{}, "repair_drift", true)
	case 3:
		args = with(args, "server_side", "true", "force_conflicts", true)
	case 4:
		args = with(args, "release_namespace", d.spare, "create_namespace", true)
	case 5:
		args["history_max"] = 2
	case 6:
		return one("helm_releases", object{"releases": []object{args}})
	}
	return one("helm", args)
}

func releaseFromRepository(d *drawer) []task {
	name := fmt.Sprint("charts-", d.seed)
	return []task{
		{module: "helm_repository", args: object{"name": name, "url": d.repository}},
		{module: "helm", args: with(d.releaseArgs(d.namespace()), "chart_ref", name+"/app")},
	}
}

func (d *drawer) shop() object {
	return object{"release_name": "shop", "release_namespace": d.namespace()}
}

func uninstall(d *drawer) []task {
	return one("helm", with(d.shop(), "release_state", "absent", "purge", !d.oneIn(3)))
}

func rollBackRelease(d *drawer) []task {
	args := d.shop()
	return []task{
		{"helm_info", args, object{"register": "shop"}},
		{"helm_rollback", args, object{"when": "shop.status.revision | default(0) | int > 1"}},
	}
}

func copyValue(d *drawer) []task {
	args := d.shop()
	data := object{"color": "{{ shop.status.release_values.color | default('missing') }}", "shade": "r{{ shop.status.revision | default(0) }}"}
	return []task{
		{"helm_info", args, object{"register": "shop"}},
		{module: "k8s_configmap", args: object{"namespace": args["release_namespace"], "name": d.name(), "data": data}},
	}
}

func (d *drawer) setArgs(namespace string) object {
	members := []object{d.definition(configMaps, pick(d, "member", "member", "a"))}
	for _, k := range []*kind{secrets, services, deployments} {
		if d.oneIn(2) {
			members = append(members, d.definition(k, "member"))
		}
	}
	return with(d.wayToWrite(), "namespace", namespace, "prune_set", "set", "definition", members, "concurrency", pick(d, 1, 1, 4))
}

func set(d *drawer) []task { return one("k8s", d.setArgs(d.namespace())) }

func removeSet(d *drawer) []task {
	return one("k8s", object{"state": "absent", "namespace": d.namespace(), "prune_set": "set"})
}

func spare(d *drawer) []task {
	d.hasSpare = true
	return one("k8s", object{"definition": d.definition(namespaces, d.spare)})
}

func spareWithObjects(d *drawer) []task {
	d.hasSpare = true
	definitions := []object{d.definition(configMaps, d.name()), d.definition(namespaces, d.spare), d.definition(services, d.name())}
	return one("k8s", with(d.wayToWrite(), "namespace", d.spare, "definition", definitions))
}

func inSpare(then draw) draw {
	return func(d *drawer) (tasks []task) {
		if !d.hasSpare {
			tasks = spare(d)
		}
		return append(tasks, then(d)...)
	}
}

// removeSpare waits, or later tasks would race with the controller that empties the namespace.
func removeSpare(d *drawer) []task {
	d.hasSpare = false
	return one("k8s", object{"state": "absent", "kind": namespaces.name, "name": d.spare, "wait": true})
}

func afterCRD(draws theme) (result theme) {
	for _, then := range draws {
		result = append(result, func(d *drawer) (tasks []task) {
			if !d.hasKind {
				d.hasKind = true
				tasks = one("k8s", object{"definition": d.definition(crds, d.crd()), "wait": true, "wait_strategy": "all"})
			}
			return append(tasks, then(d)...)
		})
	}
	return result
}

func removeCRD(d *drawer) []task {
	d.hasKind = false
	return one("k8s", object{"state": "absent", "api_version": d.apiVersion(crds), "kind": crds.name, "name": d.crd(), "wait": true})
}

// onNode makes the site's Node, which has no kubelet, before its first use in a playbook.
func (d *drawer) onNode(tasks ...task) []task {
	if d.hasNode {
		return tasks
	}
	d.hasNode = true
	return append(one("k8s", object{"definition": d.definition(nodes, d.node)}), tasks...)
}

func taint(d *drawer) []task {
	taints := []object{{"key": d.name(), "value": d.color(), "effect": "NoSchedule"}}
	return d.onNode(task{module: "k8s_taint", args: object{"name": d.node, "taints": taints, "state": pick(d, "present", "present", "absent")}})
}

func cordon(d *drawer) []task {
	return d.onNode(task{module: "k8s_drain", args: object{"name": d.node, "state": pick(d, "cordon", "uncordon")}})
}

func drain(d *drawer) []task {
	args := object{"name": d.node, "delete_options": object{"force": true, "disable_eviction": d.oneIn(3)}}
	if d.oneIn(2) {
		args["pod_selectors"] = d.selector()
	}
	return d.onNode(
		task{module: "k8s", args: object{"namespace": d.home, "definition": d.definition(pods, d.name())}},
		task{module: "k8s_drain", args: args},
	)
}
