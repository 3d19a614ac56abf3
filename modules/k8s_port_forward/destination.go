package k8sportforward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/retry"
)

// destination is where connections go. Each looks for its pod anew, and so follows a rollout or a Service's new selector.
type destination struct {
	client *kube.Client
	target pod.Target
	port   string
	// patience is how long to wait for a running pod.
	patience time.Duration
}

// route is an open way to a pod's port.
type route struct {
	pod.Tunnel
	pod  string
	port int32
}

// probe finds out whether a connection could be forwarded, without making one to the pod, and returns the pod's name.
func (d destination) probe(ctx context.Context, task *ansible.Task) (string, error) {
	var state atomic.Value
	state.Store("")
	defer task.Progress(d.patience, func(context.Context) string { return fmt.Sprint(state.Load()) })()
	r, err := d.open(ctx, func(err error) bool {
		state.Store(fmt.Sprintf("%s: %v", d.target, err))
		return errors.Is(err, pod.ErrNoneRunning)
	})
	if err == nil {
		_ = r.Close()
	}
	return r.pod, err
}

// mayReturn also waits for what is missing, since a StatefulSet's pod comes back under its name.
func mayReturn(err error) bool {
	return errors.Is(err, pod.ErrNoneRunning) || kube.StatusCode(err) == http.StatusNotFound || kube.IsTransient(err)
}

// open tries for as long as its patience lasts and waits accepts the failure. Its errors start with the target.
func (d destination) open(ctx context.Context, waits func(error) bool) (route, error) {
	deadline := time.Now().Add(d.patience)
	for attempt := 0; ; attempt++ {
		r, err := d.try(ctx)
		switch {
		case err == nil:
			return r, nil
		case !waits(err) || d.patience == 0:
		case time.Now().After(deadline):
			err = fmt.Errorf("%w, after %s (wait_timeout)", err, d.patience)
		case retry.Sleep(ctx, retry.Backoff(min(attempt, 4))) == nil:
			continue
		}
		return route{}, fmt.Errorf("%s: %w", d.target, err)
	}
}

func (d destination) try(ctx context.Context) (r route, err error) {
	match, err := d.target.Find(ctx, d.client)
	if err != nil {
		return r, err
	}
	port := intstr.Parse(d.port)
	if d.target.Ref.Is("", "Service") {
		var service corev1.Service
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(match.Object.Object, &service); err != nil {
			return r, err
		}
		if port, err = targetPort(&service, port); err != nil {
			return r, err
		}
	}
	chosen, err := match.Running("")
	if err != nil {
		return r, err
	}
	r.pod = chosen.Name
	if r.port, err = containerPort(chosen, port); err != nil {
		return r, err
	}
	r.Tunnel, err = pod.OpenTunnel(ctx, d.client, kube.Pods.Ref(chosen.Namespace, chosen.Name))
	return r, err
}

func isTCP(protocol corev1.Protocol) bool { return protocol == "" || protocol == corev1.ProtocolTCP }

// targetPort returns the pod's port for one of a Service's. Clients of a headless Service connect straight to the pod.
func targetPort(service *corev1.Service, wanted intstr.IntOrString) (intstr.IntOrString, error) {
	var known []string
	for _, port := range service.Spec.Ports {
		switch own := intstr.FromInt32(port.Port); {
		case !isTCP(port.Protocol):
		case wanted != own && wanted != intstr.FromString(port.Name):
			known = append(known, strings.TrimSpace(port.Name+" "+strconv.Itoa(int(port.Port))))
		case service.Spec.ClusterIP == corev1.ClusterIPNone:
			return own, nil
		default:
			return port.TargetPort, nil
		}
	}
	return wanted, fmt.Errorf("it has no TCP port %s; it has %s", &wanted, cmp.Or(strings.Join(known, ", "), "none"))
}

// containerPort takes a number as it is, since a pod need not declare its ports.
func containerPort(p *corev1.Pod, wanted intstr.IntOrString) (int32, error) {
	if wanted.Type == intstr.Int {
		return wanted.IntVal, nil
	}
	for _, container := range slices.Concat(p.Spec.Containers, p.Spec.InitContainers) {
		for _, port := range container.Ports {
			if port.Name == wanted.StrVal && isTCP(port.Protocol) {
				return port.ContainerPort, nil
			}
		}
	}
	return 0, fmt.Errorf("pod %s has no TCP port named %s; give a number", p.Name, wanted.StrVal)
}
