package review

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
)

func parse(text string) (object map[string]any) {
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		panic(err)
	}
	return object
}

func write(action Action) Write {
	return Write{Subject: Subject{Cluster: "https://a", Resource: "things", Namespace: "shop", Name: "web"}, Title: "Thing shop/web", Action: action}
}

func create(sent string) Write {
	w := write(Create)
	w.Sent, w.After = parse(sent), parse(sent)
	return w
}

// change takes what was sent for the server's answer too, unless one is given.
func change(before, sent string, after ...string) Write {
	w := write(Change)
	w.Before, w.Sent, w.After = parse(before), parse(sent), parse(append(after, sent)[0])
	return w
}

func unvalidated(w Write) Write {
	w.Unvalidated = true
	return w
}

func secret(w Write) Write {
	w.Resource = "secrets"
	return w
}

func named(name string, w Write) Write {
	w.Name = name
	return w
}

func start(t *testing.T, asked request) *Check {
	t.Helper()
	if asked.Detail == "" {
		asked.Detail = withFields
	}
	data, err := json.Marshal(asked)
	require.NoError(t, err)
	task := ansible.NewTask("test")
	task.CheckMode = asked.Record
	return newCheck(task, data)
}

func reportOf(c *Check) report {
	out, _ := c.Report(c.task.Masker()).(report)
	return out
}

func planOf(c *Check, writes ...Write) *plan {
	for _, w := range writes {
		c.Wrote(w, Permit{})
	}
	return &plan{Steps: reportOf(c).Steps}
}

// apply gives each write a task of its own, and returns the first refusal.
func apply(t *testing.T, asked request, writes ...Write) error {
	for i, w := range writes {
		asked.Origin.Task = fmt.Sprint(i)
		c := start(t, asked)
		permit, err := c.Clear(w)
		if err != nil {
			return err
		}
		c.Wrote(w, permit)
		asked.Earlier = append(asked.Earlier, reportOf(c))
	}
	return nil
}

func TestOnlyPlannedWritesAreCleared(t *testing.T) {
	type writes = []Write
	oneToTwo, remove := change("{a: 1}", "{a: 2}"), write(Delete)
	for name, c := range map[string]struct {
		planned, actual writes
		refusal         string
	}{
		"the same":       {writes{create("{a: 1}"), oneToTwo, remove}, writes{create("{a: 1}"), oneToTwo, remove}, ""},
		"another object": {writes{oneToTwo}, writes{named("db", oneToTwo)}, "planned: nothing; actual: change"},
		"another action": {writes{oneToTwo}, writes{remove}, "planned: change; actual: delete"},
		"another value":  {writes{oneToTwo}, writes{change("{a: 1}", "{a: 3}")}, "a: planned 1 -> 2, actual 1 -> 3"},
		"another type":   {writes{oneToTwo}, writes{change("{a: 1}", "{a: '2'}")}, `actual 1 -> "2"`},
		"another field":  {writes{oneToTwo}, writes{change("{a: 1}", "{a: 2, b: 1}")}, "b: planned no change, actual not set -> 1"},
		"a removal":      {writes{oneToTwo}, writes{change("{a: 1, b: 1}", "{a: 2}")}, "b: planned no change, actual 1 -> not set"},
		"a reset":        {writes{oneToTwo}, writes{change("{a: 1, b: 5}", "{a: 2}", "{a: 2, b: 1}")}, "b: planned no change, actual 5 -> not set"},
		"an edit since":  {writes{oneToTwo}, writes{change("{a: 7}", "{a: 2}")}, "actual 7 -> 2 (it has been edited"},
		"a revert":       {writes{oneToTwo}, writes{change("{a: 2}", "{a: 1}")}, "actual 2 -> 1"},
		"others' fields": {writes{oneToTwo}, writes{change("{a: 1, b: 1}", "{a: 2}", "{a: 2, b: 1}")}, ""},
		"fewer fields":   {writes{change("{a: 1}", "{a: 2, b: 2}")}, writes{oneToTwo}, ""},
		"only owners":    {nil, writes{change("{a: 1}", "{a: 1}")}, "planned: nothing"},

		"a create with another image": {writes{create("{image: a}")}, writes{create("{image: b}")}, `image: planned "a", actual "b"`},
		"a create with less":          {writes{create("{a: 1, safe: true}")}, writes{create("{a: 1}")}, "safe: planned true, actual not set"},
		"a create in another order":   {writes{create("{l: [{name: a}, {name: b}]}")}, writes{create("{l: [{name: b}, {name: a}]}")}, "l[order]"},
		"someone has created it":      {writes{create("{a: 1}")}, writes{change("{b: 1}", "{a: 1}", "{a: 1, b: 1}")}, "planned: create; actual: change"},
		"half an item": {
			writes{change("{}", "{rules: [{from: a, port: 1}]}")}, writes{change("{}", "{rules: [{port: 1}]}")}, `rules[0].from: planned "a", actual not set`,
		},
		"others' items": {
			writes{change("{l: [{name: a, v: 1}]}", "{l: [{name: a, v: 2}]}")},
			writes{change("{l: [{name: z}, {name: a, v: 1}]}", "{l: [{name: a, v: 2}]}", "{l: [{name: z}, {name: a, v: 2}]}")}, "",
		},
		"another order": {writes{oneToTwo}, writes{change("{l: [{p: 1}, {p: 2}]}", "{l: [{p: 2}, {p: 1}]}")}, "l[order]"},

		"a repeated run":       {writes{create("{a: 1}"), change("{a: 1}", "{a: 2, b: 1}")}, writes{change("{a: 2, b: 1}", "{a: 1}"), change("{a: 1}", "{a: 2, b: 1}")}, ""},
		"back to a step":       {writes{oneToTwo, change("{a: 2}", "{a: 3}")}, writes{oneToTwo, change("{a: 2}", "{a: 3}"), change("{a: 3}", "{a: 2}")}, "actual 3 -> 2"},
		"deleting a successor": {writes{remove, create("{a: 1}")}, writes{remove, create("{a: 1}"), remove}, "not again"},
		"a second generated":   {writes{named("", create("{a: 1}"))}, writes{named("", create("{a: 1}")), named("", create("{a: 1}"))}, "not again"},

		"defaults and rewrites": {
			writes{unvalidated(change("{cpu: 1}", "{cpu: 0.5, ports: [{port: 1}]}"))},
			writes{change("{cpu: 1}", "{cpu: 0.5, ports: [{port: 1}]}", "{cpu: 500m, ports: [{port: 1, protocol: TCP}, {port: 9}], added: x}")}, "",
		},
		"a false that the server omits": {
			writes{unvalidated(change("{paused: true}", "{paused: false}"))}, writes{change("{paused: true}", "{paused: false}", "{}")}, "",
		},
		"a step after an unvalidated one": {
			writes{unvalidated(create("{cpu: 0.5}")), unvalidated(change("{cpu: 0.5}", "{cpu: 2, replicas: 3}"))},
			writes{create("{cpu: 0.5}"), change("{cpu: 500m, replicas: 1, surge: 1}", "{cpu: 2, replicas: 3}")}, "",
		},
		"an unvalidated step is still held": {writes{unvalidated(oneToTwo)}, writes{change("{a: 7}", "{a: 2}")}, "edited"},

		"a Secret's other value": {writes{secret(create("{stringData: {a: x}}"))}, writes{secret(create("{data: {a: eQ==}}"))}, ""},
		"a Secret's other key":   {writes{secret(create("{stringData: {a: x}}"))}, writes{secret(create("{stringData: {b: x}}"))}, "data.b: planned not set, actual ********"},
	} {
		t.Run(name, func(t *testing.T) {
			err := apply(t, request{Plan: planOf(start(t, request{Record: true}), c.planned...)}, c.actual...)
			if c.refusal == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.refusal)
			}
		})
	}
}

func TestHiddenValuesNeedAKey(t *testing.T) {
	for name, hide := range map[string]func(*Check, Write) Write{
		"Secret":        func(_ *Check, w Write) Write { return secret(w) },
		"hidden_fields": func(c *Check, w Write) Write { c.Hide(diff.Hidden{{"data"}}); return w },
		"diff: false":   func(c *Check, w Write) Write { c.request.Detail = "names"; return w },
		"no_log":        func(c *Check, w Write) Write { c.request.Detail = onlyActions; return w },
		"a credential":  func(c *Check, w Write) Write { c.task.Secret("hunter"); return w },
	} {
		t.Run(name, func(t *testing.T) {
			to := func(password string) Write { return change("{data: {a: hunter1}}", "{data: {a: "+password+"}}") }
			text := func(key, password string) (*plan, string) {
				c := start(t, request{Record: true, Key: key})
				made := planOf(c, hide(c, to(password)))
				return made, encode(made)
			}
			_, one := text("", "hunter2")
			_, other := text("", "hunter3")
			assert.Equal(t, one, other, "without a key nothing depends on the value")

			keyed, spelled := text("key", "hunter2")
			assert.NotContains(t, spelled, "hunter")
			c := start(t, request{Plan: keyed, Key: "key"})
			_, err := c.Clear(hide(c, to("hunter2")))
			require.NoError(t, err)
			_, err = c.Clear(hide(c, to("hunter3")))
			require.Error(t, err)
			assert.NotContains(t, err.Error(), "hunter")
		})
	}
}

func TestOnlyUnknownPartsMayDiffer(t *testing.T) {
	withText := func(text string) Write {
		w := write(Create)
		w.Sent = map[string]any{"kind": "Thing", "metadata": map[string]any{"name": "web"}, "text": text}
		w.After = w.Sent
		return w
	}
	pem := func(body string) string {
		return "key: |\n  -----BEGIN KEY-----\n  " + body + "\n  -----END KEY-----\nmode: a"
	}
	for name, c := range map[string]struct {
		// Two or more samples are a chart's. One has the made-up value MADEUP00.
		samples, allowed, refused []string
	}{
		"a generated value": {[]string{"db://u:MADEUP00@a/MADEUP00"}, []string{"db://u:abcdefgh@a/abcdefgh"}, []string{"db://u:abcdefgh@b/abcdefgh", "x"}},
		"random words":      {[]string{"a=x1y b=2 c=k7", "a=xq2 b=2 c=ab"}, []string{"a=zzz b=2 c=77"}, []string{"a=zzz b=3 c=77"}},
		"a random length":   {[]string{"n: 12\nm: 1", "n: 131\nm: 1"}, []string{"n: 9\nm: 1"}, []string{"n: 9\nm: 2", "n: 9\nextra: 1\nm: 1"}},
		"a key":             {[]string{pem("MIab\n  cd=="), pem("MIxy\n  zw==")}, []string{pem("MI\n  12\n  345=")}, []string{pem("MIab") + "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			preview := start(t, request{Record: true, Key: "key"})
			preview.Generated("MADEUP00")
			var samples []map[string]any
			for _, text := range c.samples {
				samples = append(samples, withText(text).Sent)
			}
			preview.Samples(samples)
			asked := request{Plan: planOf(preview, withText(c.samples[0])), Key: "key"}
			for _, text := range c.allowed {
				assert.NoError(t, apply(t, asked, withText(text)), text)
			}
			for _, text := range c.refused {
				assert.ErrorContains(t, apply(t, asked, withText(text)), "kubego_plan_unknown", text)
			}
		})
	}
}

func TestUnknownPathsComeFromThePlan(t *testing.T) {
	at := func(time, word string) Write {
		return create(strings.NewReplacer("TIME", time, "WORD", word).Replace("{m: {TIME: 1}, l: [{name: a, args: [WORD, TIME]}]}"))
	}
	unknown := []string{"m", "l[name=a].args[1]"}
	marked := request{Plan: planOf(start(t, request{Record: true, Unknown: unknown}), at("t1", "x"))}
	assert.NoError(t, apply(t, marked, at("t22", "x")))
	assert.Error(t, apply(t, marked, at("t22", "z")))
	unmarked := request{Plan: planOf(start(t, request{Record: true}), at("t1", "x")), Unknown: unknown}
	assert.Error(t, apply(t, unmarked, at("t22", "x")), "the reviewer has not seen these marks")
}

func TestAGeneratedNameStandsOnlyForTheRunsOwnObject(t *testing.T) {
	preview := start(t, request{Record: true})
	preview.Generated("abcdefgh")
	asked := request{Plan: planOf(preview, named("job-abcdefgh", create("{a: 1}")), named("job-abcdefgh", write(Delete)))}
	assert.NoError(t, apply(t, asked, named("job-12345678", create("{a: 1}")), named("job-12345678", write(Delete))))
	assert.Error(t, apply(t, asked, named("job-12345678", create("{a: 1}")), named("job-nightly1", write(Delete))))
	assert.Error(t, apply(t, asked, named("other-12345678", create("{a: 1}"))))
}

func TestHostsMayCreateASharedObjectInAnyOrder(t *testing.T) {
	shared := planOf(start(t, request{Record: true}), create("{all: 1, a: 1}"), change("{all: 1, a: 1}", "{all: 1, a: 1, b: 1}"))
	shared.Steps[0].Task.Host, shared.Steps[1].Task.Host = "a", "b"
	on := func(host string) request { return request{Plan: shared, Origin: origin{Host: host}} }
	assert.NoError(t, apply(t, on("b"), create("{all: 1, b: 1}")))
	assert.NoError(t, apply(t, on("a"), change("{all: 1, b: 1}", "{all: 1, a: 1, b: 1}")))
	assert.Error(t, apply(t, on("b"), create("{all: 1, b: 2}")))
	assert.Error(t, apply(t, on("a"), create("{a: 1}")))
	assert.Error(t, apply(t, on("a"), change("{all: 1, a: 7}", "{all: 1, a: 1}")))
}
