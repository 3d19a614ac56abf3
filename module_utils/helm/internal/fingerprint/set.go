package fingerprint

// SetLabel holds the SetID of the prune_set that a release is in. The label on its newest record counts.
const SetLabel = "kubego.core/set"

// SetID identifies a set within a cluster. Its namespace and name together may be too long for a label.
func SetID(namespace, name string) string { return hash([]string{namespace, name}) }
