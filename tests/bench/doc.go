// Package bench times kubego.core against kubernetes.core, Helm and kubectl. It runs under the build tag bench,
// through make bench, and judges no time: docs/performance.md has the method and the figures.
package bench
