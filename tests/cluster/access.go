package cluster

import "os"

// Access is how tests reach a cluster. One that was not started by this package
// has only a Kubeconfig.
type Access struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// AuditLog is the path of the API server's audit log.
	AuditLog string
	// CAKey is the path of the key that signs the client certificates.
	CAKey string
	// Token is the bearer token of TokenUser, an administrator.
	Token string
}

// TokenUser is who Access.Token stands for.
const TokenUser = "token-admin"

func (a *Access) variables() map[string]*string {
	return map[string]*string{
		"KUBEGO_TEST_KUBECONFIG": &a.Kubeconfig,
		"KUBEGO_TEST_AUDIT_LOG":  &a.AuditLog,
		"KUBEGO_TEST_CA_KEY":     &a.CAKey,
		"KUBEGO_TEST_TOKEN":      &a.Token,
	}
}

// FromEnvironment reads the variables that Environment names.
func FromEnvironment() Access {
	var a Access
	for name, field := range a.variables() {
		*field = os.Getenv(name)
	}
	return a
}

// Environment gives the variables that hand the cluster to another process.
func (a *Access) Environment() map[string]string {
	env := map[string]string{}
	for name, field := range a.variables() {
		env[name] = *field
	}
	return env
}
