package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
)

// A request is logged on arrival as well as on completion, so a reader knows of
// it before its client has the answer.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted]
rules:
- {level: None, users: [cluster, "system:apiserver"]}
- {level: Request, verbs: [delete, deletecollection]} # their dryRun travels in the body
- {level: Request, resources: [{group: "", resources: [pods/eviction]}]}
- {level: Metadata}
`

func (c *Cluster) startControlPlane(ctx context.Context, apiServerFlags []string) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	c.server = "https://127.0.0.1:" + ports[0]
	etcd, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	if err := errors.Join(c.writeCredentials(), c.writeFiles(map[string]string{"audit.yaml": auditPolicy})); err != nil {
		return err
	}
	if _, err := c.start("etcd", "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-peer-urls="+peer, "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, append([]string{
		"--etcd-servers=" + etcd,
		"--bind-address=127.0.0.1", "--secure-port=" + ports[0],
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file=cluster.crt", "--tls-private-key-file=cluster.key",
		"--client-ca-file=ca.crt", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--kubelet-client-certificate=cluster.crt", "--kubelet-client-key=cluster.key",
		"--kubelet-preferred-address-types=InternalIP", "--allow-privileged",
		"--service-account-issuer=kubego-test", "--service-account-key-file=cluster.key",
		"--service-account-signing-key-file=cluster.key", "--service-cluster-ip-range=10.96.0.0/16",
		"--audit-policy-file=audit.yaml", "--audit-log-path=" + c.AuditLog,
		// In megabytes. Zero would rotate the log at 100.
		"--audit-log-maxsize=1000000",
	}, apiServerFlags...)); err != nil {
		return err
	}
	shared := []string{"--kubeconfig=cluster.kubeconfig", "--leader-elect=false", "--secure-port=0"}
	if _, err := c.start("kube-scheduler", shared...); err != nil {
		return err
	}
	_, err = c.start("kube-controller-manager", append(shared,
		"--service-account-private-key-file=cluster.key", "--root-ca-file=ca.crt",
		"--kube-api-qps=200", "--kube-api-burst=400")...)
	return err
}

func (c *Cluster) startAPIServer(ctx context.Context, flags []string) (err error) {
	if c.apiServer, err = c.start("kube-apiserver", flags...); err != nil {
		return err
	}
	return c.awaitAnswer(ctx, "/readyz", "")
}

// RestartAPIServer kills the API server, and returns once a new one is ready on
// the same port with the same data.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	old := c.apiServer
	old.kill()
	c.processes = slices.DeleteFunc(c.processes, func(p *process) bool { return p == old })
	return c.startAPIServer(ctx, old.cmd.Args[1:])
}

// freePorts picks below the kernel's ephemeral range, where no outgoing
// connection can take a port before its server binds it.
func freePorts(count int) ([]string, error) {
	var ports []string
	for range 1000 {
		port := strconv.Itoa(20000 + rand.IntN(10000))
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		if listener.Close() == nil && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
		if len(ports) == count {
			return ports, nil
		}
	}
	return nil, fmt.Errorf("127.0.0.1 does not have %d free ports from 20000 to 29999", count)
}
