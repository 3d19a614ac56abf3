package k8sportforward

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

func TestWhichPortOfThePod(t *testing.T) {
	var p corev1.Pod
	require.NoError(t, yaml.Unmarshal([]byte(`{metadata: {name: a}, spec: {
		containers: [{ports: [{name: http, containerPort: 8000}]}], initContainers: [{ports: [{name: proxy, containerPort: 9000}]}]}}`), &p))
	var service corev1.Service
	require.NoError(t, yaml.Unmarshal([]byte(`spec: {ports: [{name: udp, port: 53, targetPort: 1, protocol: UDP}, {name: dns, port: 53, targetPort: 5353},
		{name: web, port: 80, targetPort: http}, {name: tls, port: 443, targetPort: proxy}, {name: old, port: 81, targetPort: gone}]}`), &service))
	for _, c := range []struct{ clusterIP, port, want string }{
		{"", "53", "5353"}, {"", "80", "8000"}, {"", "web", "8000"}, {"", "tls", "9000"}, {"None", "dns", "53"},
		{"", "udp", "it has no TCP port udp; it has dns 53, web 80, tls 443, old 81"},
		{"", "8000", "it has no TCP port 8000; it has dns 53, web 80, tls 443, old 81"},
		{"", "81", "pod a has no TCP port named gone; give a number"},
	} {
		service.Spec.ClusterIP = c.clusterIP
		var number int32
		port, err := targetPort(&service, intstr.Parse(c.port))
		if err == nil {
			number, err = containerPort(&p, port)
		}
		if err != nil {
			assert.EqualError(t, err, c.want)
		} else {
			assert.Equal(t, c.want, fmt.Sprint(number))
		}
	}
}

func TestRefusedOptions(t *testing.T) {
	for _, o := range []options{{}, {Port: "0"}, {Port: "65536"}, {Port: "8080:80"}, {Port: "80", LocalPort: 65536}, {Port: "80", WaitTimeout: -1}} {
		o.Namespace, o.Target, o.State = "shop", "svc/web", "present"
		_, err := o.check()
		assert.Error(t, err, "%+v", o)
	}
}
