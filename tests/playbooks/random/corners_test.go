package random

import "fmt"

// These draws depend on what only the server does to an object: its defaults, immutable fields, field owners, finalizers and admission.

func redefine(d *drawer) []task {
	d.hasKind = true
	definition := d.definition(crds, d.crd())
	version := definition["spec"].(object)["versions"].([]object)[0]
	schema := version["schema"].(object)["openAPIV3Schema"].(object)["properties"].(object)
	schema["spec"] = with(schema["spec"].(object), "properties", object{"shade": object{"type": "string", "default": "red"}})
	return one("k8s", object{"definition": definition, "apply": true, "wait": true, "wait_strategy": "all"})
}

func writeStatus(d *drawer) []task {
	condition := object{"type": pick(d, "A", "B"), "status": pick(d, "True", "False"), "reason": "Drawn", "message": "", "lastTransitionTime": "2024-01-01T00:00:00Z"}
	return one("k8s", with(d.in(services, d.namespace()), "state", "patched", "name", d.name(), "subresource", "status",
		"definition", object{"status": object{"conditions": []object{condition}}}))
}

func reselect(d *drawer) []task {
	definition := d.definition(deployments, "moving")
	spec, labels := definition["spec"].(object), object{"app": "moving-" + d.name()}
	spec["selector"], spec["template"].(object)["metadata"] = object{"matchLabels": labels}, object{"labels": labels}
	return one("k8s", object{"namespace": d.namespace(), "definition": definition, "apply": true, "recreate_on_immutable": true})
}

func retype(d *drawer) []task {
	definition := with(d.definition(secrets, "typed"), "type", pick(d, "Opaque", "example.com/other"))
	return one("k8s", object{"namespace": d.namespace(), "definition": definition, "recreate_on_immutable": true})
}

// editContainer has values that the server spells its own way, or fills in.
func editContainer(d *drawer) []task {
	container := pick(d,
		object{"resources": object{"requests": object{"cpu": pick[any](d, 0.5, "500m", 1)}}},
		object{"ports": []object{{"containerPort": pick(d, 80, 81)}}},
		object{"readinessProbe": object{"httpGet": object{"port": pick(d, 80, 81)}}},
		object{"env": []object{{"name": pick(d, "A", "B"), "value": d.color()}}},
	)
	pod := object{"containers": []object{with(container, "name", "main")}}
	return one("k8s", with(d.in(deployments, d.namespace()), "state", "patched", "name", d.anyName(deployments), "definition", object{"spec": object{"template": object{"spec": pod}}}))
}

// applyPolitely may meet a conflict.
func applyPolitely(k *kind) draw {
	return func(d *drawer) []task {
		serverSide := object{"field_manager": pick(d, "one", "one", "two"), "adopt": d.oneIn(2)}
		return one("k8s", object{"namespace": d.namespace(), "definition": d.definition(k, "shared"), "apply": true, "server_side_apply": serverSide})
	}
}

// deleteHeld lets the object go again, so that no later task waits for it.
func deleteHeld(d *drawer) []task {
	args := with(d.in(configMaps, d.namespace()), "name", d.name())
	finalizers := func(names any) []task {
		return one("k8s", with(args, "state", "patched", "merge_type", "merge", "definition", object{"metadata": object{"finalizers": names}}))
	}
	return []task{finalizers([]string{"example.com/hold"})[0], {module: "k8s", args: with(args, "state", "absent")}, finalizers(nil)[0]}
}

func copySecret(d *drawer) []task {
	args := with(d.in(secrets, d.namespace()), "name", d.anyName(secrets))
	data := object{"color": "{{ source.resources[0].data.color | default('bm9uZQ==') | b64decode }}"}
	return []task{
		{"k8s_info", args, object{"register": "source"}},
		{module: "k8s_secret", args: object{"namespace": args["namespace"], "name": d.name(), "data": data}},
	}
}

func countByField(d *drawer) []task {
	namespace := d.namespace()
	return []task{
		{"k8s_info", with(d.in(secrets, namespace), "field_selectors", []string{pick(d, "type=Opaque", "type!=Opaque", "metadata.name!=a")}), object{"register": "found"}},
		{module: "k8s_configmap", args: object{"namespace": namespace, "name": d.name(), "data": object{"color": "n{{ found.resources | length }}"}}},
	}
}

// podWithAccount is refused by admission until the account exists.
func podWithAccount(d *drawer) []task {
	account := fmt.Sprint("account-", d.name())
	pod := d.definition(pods, account)
	pod["spec"] = with(pod["spec"].(object), "nodeName", "", "schedulerName", "none", "serviceAccountName", account)
	namespace := d.namespace()
	return []task{
		{module: "k8s", args: object{"namespace": namespace, "definition": d.definition(accounts, account)}},
		{module: "k8s", args: object{"namespace": namespace, "definition": pod}},
	}
}

func jobFromCronJob(d *drawer) []task {
	tasks := job(d)
	args := tasks[0].args
	cronJob := with(d.definition(cronJobs, "once"), "spec", object{"schedule": "@daily", "suspend": true, "jobTemplate": args["definition"]})
	return []task{
		{module: "k8s", args: object{"namespace": args["namespace"], "definition": cronJob}},
		{module: "k8s_job", args: object{"namespace": args["namespace"], "from_cronjob": "once"}},
	}
}

// takeOver gives the release an object that other tasks write too.
func takeOver(d *drawer) []task {
	args := d.releaseArgs(d.namespace())
	return one("helm", with(args, "take_ownership", true, "release_values", with(args["release_values"].(object), "extra", "b")))
}

// forceRelease has no Deployment: what a replace takes from one depends on whether its controller has annotated it yet.
func forceRelease(d *drawer) []task {
	args := d.releaseArgs(d.namespace())
	return one("helm", with(args, "force", true, "release_values", with(args["release_values"].(object), "replicas", 0)))
}
