package fingerprint

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math/big"
	"strings"

	"helm.sh/helm/v3/pkg/release"
)

// HiddenLabel holds the Paths of a revision's hidden values, as a number in base 62. A revision with none lacks it.
// It has no revision's number, since it still holds when Helm copies it to a later revision.
const HiddenLabel = "kubego.core/hidden"

const (
	// filterBits is as many as a label's 63 characters hold.
	filterBits  = 375
	bitsPerPath = 3
)

// Paths is a Bloom filter of paths in a release's values. It has every path that was added, and with 50 of them
// about one in 30 of all others. It tells nothing of the values. The zero value is empty.
type Paths struct{ bits big.Int }

// HiddenIn reads HiddenLabel. It returns nil for a revision that lacks it.
func HiddenIn(revision *release.Release) *Paths {
	paths := &Paths{}
	if _, ok := paths.bits.SetString(revision.Labels[HiddenLabel], big.MaxBase); !ok {
		return nil
	}
	return paths
}

// Add takes the keys and indexes that lead to a value.
func (p *Paths) Add(path []string) {
	for _, bit := range bitsOf(path) {
		p.bits.SetBit(&p.bits, bit, 1)
	}
}

// Has is false for nil.
func (p *Paths) Has(path []string) bool {
	if p == nil {
		return false
	}
	for _, bit := range bitsOf(path) {
		if p.bits.Bit(bit) == 0 {
			return false
		}
	}
	return true
}

// Label sets or removes a revision's HiddenLabel.
func (p *Paths) Label(revision *release.Release) {
	labels := map[string]string{}
	maps.Copy(labels, revision.Labels)
	if labels[HiddenLabel] = p.bits.Text(big.MaxBase); p.bits.Sign() == 0 {
		delete(labels, HiddenLabel)
	}
	revision.Labels = labels
}

func bitsOf(path []string) (bits [bitsPerPath]int) {
	digest := sha256.Sum256([]byte(strings.Join(path, "\x00")))
	for i := range bits {
		bits[i] = int(binary.BigEndian.Uint32(digest[4*i:]) % filterBits)
	}
	return bits
}
