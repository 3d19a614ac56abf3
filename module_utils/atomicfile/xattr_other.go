//go:build !linux

package atomicfile

func copyExtendedAttributes(_, _ string) error { return nil }
