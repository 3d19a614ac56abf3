package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAHistoryThatThePlanKeepsIsNotPurged(t *testing.T) {
	h := harness.New(t)
	s := newSite(t, h, `
		- kubego.core.helm: {name: "{{ item }}", namespace: "{{ ns }}", chart_ref: "{{ chart }}"}
		  loop: [kept, purged]
		  when: first is defined
		- name: kept
		  kubego.core.helm: {name: kept, namespace: "{{ ns }}", state: absent, purge: "{{ mutated }}"}
		  when: first is not defined
		- name: purged
		  kubego.core.helm: {name: purged, namespace: "{{ ns }}", state: absent}
		  when: first is not defined`)
	s.allPassed(s.run(nil, "-e", "first=1"))
	s.preview()
	ended := s.apply(mutated...)
	s.refused(ended, map[string]string{"kept": "delete the history of release " + h.Namespace + "/kept"})
	assert.False(t, ended.Task("purged").Failed(), ended.Task("purged").Msg())
	assert.NotContains(t, summaryOf(ended), "/purged")
}
