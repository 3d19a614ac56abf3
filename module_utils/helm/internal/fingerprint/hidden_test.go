package fingerprint

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestTheHiddenLabelIsStable(t *testing.T) {
	const golden = "bsQDoKh5QhKQYRJ0fmHkbeM8gbcjIvaGuLavVBj5qeB66mxsBWND7J4Y"
	paths, revision := &Paths{}, &release.Release{}
	paths.Add([]string{"db", "password"})
	paths.Add([]string{"tokens", "0"})
	paths.Label(revision)
	assert.Equal(t, map[string]string{"kubego.core/hidden": golden}, revision.Labels)

	read := HiddenIn(revision)
	assert.True(t, read.Has([]string{"db", "password"}))
	assert.True(t, read.Has([]string{"tokens", "0"}))
	assert.False(t, read.Has([]string{"db"}))
	assert.False(t, read.Has([]string{"db.password"}))

	new(Paths).Label(revision)
	assert.Empty(t, revision.Labels)
	assert.Nil(t, HiddenIn(revision))
}

func TestAnyNumberOfHiddenPathsFitsInALabel(t *testing.T) {
	paths, revision := &Paths{}, &release.Release{}
	for i := range 5000 {
		paths.Add([]string{strconv.Itoa(i)})
	}
	paths.Label(revision)
	assert.Empty(t, validation.IsValidLabelValue(revision.Labels[HiddenLabel]))
	assert.True(t, HiddenIn(revision).Has([]string{"4999"}))
}
