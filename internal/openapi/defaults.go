package openapi

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"

	"kubego/internal/nested"
)

// This file has what Kubernetes does to its built-in kinds and leaves out of their schemas.

// optionalScalars are the fields, by Go type, in which "", false or 0 is valid and differs from no value, although it does not in
// other texts or in plainScalars of that name.
var optionalScalars = strings.Fields(`PersistentVolumeClaimSpec.storageClassName PersistentVolumeClaimSpec.volumeAttributesClassName
	TypedLocalObjectReference.apiGroup TypedObjectReference.apiGroup TypedObjectReference.namespace
	PodSpec.priority PodSpec.runtimeClassName PodDNSConfigOption.value CSIVolumeSource.readOnly CSIVolumeSource.fsType LocalVolumeSource.fsType
	AzureDiskVolumeSource.fsType ISCSIVolumeSource.initiatorName ISCSIPersistentVolumeSource.initiatorName IngressSpec.ingressClassName
	ServiceReference.path Endpoint.zone LeaseSpec.holderIdentity LeaseSpec.preferredHolder DeviceAttribute.string`)

// plainScalars are the fields in which false or 0 does not differ from no value.
var plainScalars = strings.Fields(`hostNetwork hostPID hostIPC readOnly stdin stdinOnce tty paused publishNotReadyAddresses unschedulable
	minReadySeconds initialDelaySeconds periodSeconds timeoutSeconds successThreshold failureThreshold hostPort nodePort healthCheckNodePort
	globalDefault deprecated preserveUnknownFields nullable uniqueItems exclusiveMinimum exclusiveMaximum priority
	x-kubernetes-int-or-string x-kubernetes-embedded-resource insecureSkipTLSVerify
	number partition chapAuthDiscovery chapAuthSession sslEnabled clusterScope`)

// constantDefaults are by the name of the Go type.
var constantDefaults = sync.OnceValue(func() (all tree) {
	const text = `
PodSpec: {dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}
Container: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
HTTPGetAction: {path: /, scheme: HTTP}
ObjectFieldSelector: {apiVersion: v1}
ResourceFieldSelector: {divisor: "0"}
ConfigMapVolumeSource: &mode {defaultMode: 420}
SecretVolumeSource: *mode
DownwardAPIVolumeSource: *mode
ProjectedVolumeSource: *mode
ServiceAccountTokenProjection: {expirationSeconds: 3600}
DeploymentSpec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
DeploymentStrategy: {type: RollingUpdate}
RollingUpdateDeployment: {maxUnavailable: 25%, maxSurge: 25%}
ReplicaSetSpec: {replicas: 1}
StatefulSetSpec: {replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady, persistentVolumeClaimRetentionPolicy: {}}
StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
RollingUpdateStatefulSetStrategy: {partition: 0}
DaemonSetSpec: {revisionHistoryLimit: 10}
DaemonSetUpdateStrategy: {type: RollingUpdate}
RollingUpdateDaemonSet: {maxUnavailable: 1, maxSurge: 0}
CronJobSpec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}
PodFailurePolicyOnPodConditionsPattern: {status: "True"}
ServiceSpec: {type: ClusterIP, sessionAffinity: None}
EndpointPort: {protocol: TCP}
Secret: {type: Opaque}
NamespaceSpec: {finalizers: [kubernetes]}
NamespaceStatus: {phase: Active}
PersistentVolumeClaim: {apiVersion: v1, kind: PersistentVolumeClaim}
PersistentVolumeClaimSpec: {volumeMode: Filesystem}
PersistentVolumeClaimStatus: {phase: Pending}
PersistentVolumeSpec: {volumeMode: Filesystem, persistentVolumeReclaimPolicy: Retain}
StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
CSIDriverSpec: {attachRequired: true, podInfoOnMount: false, requiresRepublish: false, seLinuxMount: false, storageCapacity: false,
  fsGroupPolicy: ReadWriteOnceWithFSType, volumeLifecycleModes: [Persistent]}
IngressClassParametersReference: {scope: Cluster}
PriorityClass: {preemptionPolicy: PreemptLowerPriority}
NetworkPolicyPort: {protocol: TCP}
RoleRef: {apiGroup: rbac.authorization.k8s.io}
HorizontalPodAutoscalerSpec: {minReplicas: 1, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}
HPAScalingRules: {selectPolicy: Max}
ValidatingWebhook: &webhook {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
MutatingWebhook: {<<: *webhook, reinvocationPolicy: Never}
RuleWithOperations: {scope: "*"}
NamedRuleWithOperations: {scope: "*"}
MatchResources: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
ValidatingAdmissionPolicySpec: {failurePolicy: Fail}
ServiceReference: {port: 443}
CustomResourceDefinitionSpec: {conversion: {strategy: None}}
`
	if err := yaml.Unmarshal([]byte(text), &all); err != nil {
		panic(err)
	}
	return all
})

func setMissing(value, defaults tree) {
	for key, fallback := range defaults {
		if value[key] == nil && fallback != nil {
			value[key] = fromJSON(fallback)
		}
	}
}

// addDefaults takes a value of a Go type, at a path in its object.
func addDefaults(typeName string, declared map[string]spec.Schema, value tree, at string) {
	for key, fallback := range nested.Map(constantDefaults(), typeName) {
		// The type may lack the field at another version.
		if _, has := declared[key]; has {
			setMissing(value, tree{key: fallback})
		}
	}
	text := func(path ...string) string { return nested.Get[string](value, path...) }
	switch typeName {
	case "Container":
		setMissing(value, tree{"imagePullPolicy": pullPolicy(text("image"))})
	case "PodSpec":
		setMissing(value, tree{"serviceAccountName": value["serviceAccount"]})
		if value["serviceAccountName"] != nil {
			value["serviceAccount"] = value["serviceAccountName"]
		}
	case "Volume":
		if len(value) == 1 {
			dictionary(value, "emptyDir")
		}
	case "StatefulSetUpdateStrategy":
		if value["type"] == nil {
			setMissing(value, tree{"type": "RollingUpdate", "rollingUpdate": tree{}})
		}
	case "DeploymentStrategy", "DaemonSetUpdateStrategy":
		if value["type"] == "RollingUpdate" {
			dictionary(value, "rollingUpdate")
		}
	case "JobSpec":
		if at == ".spec" {
			addJobDefaults(value)
		}
	case "ServiceSpec":
		addServiceDefaults(value)
	case "ServicePort":
		if value["targetPort"] == nil || value["targetPort"] == int64(0) {
			value["targetPort"] = value["port"]
		}
	case "Namespace":
		dictionary(dictionary(value, "metadata"), "labels")["kubernetes.io/metadata.name"] = text("metadata", "name")
	case "NetworkPolicySpec":
		types := []string{"Ingress"}
		if value["egress"] != nil {
			types = append(types, "Egress")
		}
		setMissing(value, tree{"policyTypes": types})
	case "Subject":
		// That of a FlowSchema has neither a name nor a group.
		if value["name"] != nil && (value["kind"] == "User" || value["kind"] == "Group") {
			setMissing(value, tree{"apiGroup": "rbac.authorization.k8s.io"})
		}
	case "HorizontalPodAutoscalerBehavior":
		policy := func(kind string, count int) tree { return tree{"type": kind, "value": count, "periodSeconds": 15} }
		setMissing(dictionary(value, "scaleUp"), tree{"stabilizationWindowSeconds": 0, "policies": []tree{policy("Pods", 4), policy("Percent", 100)}})
		setMissing(dictionary(value, "scaleDown"), tree{"policies": []tree{policy("Percent", 100)}})
	case "LimitRangeItem":
		for _, fields := range [][2]string{{"default", "max"}, {"defaultRequest", "default"}, {"defaultRequest", "min"}} {
			if from := nested.Map(value, fields[1]); from != nil && value["type"] == "Container" {
				setMissing(dictionary(value, fields[0]), from)
			}
		}
	case "CustomResourceDefinitionNames":
		if kind := text("kind"); kind != "" {
			setMissing(value, tree{"singular": strings.ToLower(kind), "listKind": kind + "List"})
		}
	}
}

func pullPolicy(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	if _, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":"); tag == "latest" || !tagged && !pinned {
		return "Always"
	}
	return "IfNotPresent"
}

func addJobDefaults(spec tree) {
	if spec["parallelism"] == nil {
		setMissing(spec, tree{"parallelism": 1, "completions": 1})
	}
	setMissing(spec, tree{"backoffLimit": 6, "completionMode": "NonIndexed", "suspend": false})
}

func addServiceDefaults(spec tree) {
	switch spec["type"] {
	case "LoadBalancer":
		setMissing(spec, tree{"allocateLoadBalancerNodePorts": true})
		fallthrough
	case "NodePort":
		setMissing(spec, tree{"externalTrafficPolicy": "Cluster"})
		fallthrough
	case "ClusterIP":
		setMissing(spec, tree{"internalTrafficPolicy": "Cluster"})
	}
	if spec["sessionAffinity"] == "ClientIP" {
		setMissing(spec, tree{"sessionAffinityConfig": tree{"clientIP": tree{"timeoutSeconds": 10800}}})
	}
}

// keepAssigned gives a Service the addresses and ports that the server assigned to its earlier version, as an update does.
func keepAssigned(object, earlier tree) {
	spec, was := nested.Map(object, "spec"), nested.Map(earlier, "spec")
	if object["kind"] != "Service" || spec == nil || spec["type"] == "ExternalName" {
		return
	}
	for _, field := range []string{"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort"} {
		if spec[field] == "" || spec[field] == int64(0) {
			delete(spec, field)
		}
		setMissing(spec, tree{field: was[field]})
	}
	ports := nested.Maps(was, "ports")
	for _, port := range nested.Maps(spec, "ports") {
		i := slices.IndexFunc(ports, func(other tree) bool { return nested.Get[string](other, "name") == nested.Get[string](port, "name") })
		if i >= 0 && (spec["type"] == "NodePort" || spec["type"] == "LoadBalancer") {
			if port["nodePort"] == int64(0) {
				delete(port, "nodePort")
			}
			setMissing(port, tree{"nodePort": ports[i]["nodePort"]})
		}
	}
}
