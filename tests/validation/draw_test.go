package validation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// samples are values of each kind, as JSON. The first two are ones that a default or a variable may have.
var samples = map[string]string{
	"str":     `["a", "two words", "", " padded ", "é", 0, 1.5, 1e+20, true, false, "True", "false", "f", "0", "off", "yes", "n"]`,
	"path":    `["/etc/app", "~/app", "~", "$HOME/a", "${HOME}b", "$UNSET/a", "~no-such-user/a", "a/~", "a/../b/"]`,
	"bool":    `["yes", "off", true, false, "Y", "n", "TRUE", "f", " on ", 1, 0, 1.0, 0.0, "1", "1.0", 2, "maybe"]`,
	"int":     `["1", "2", 0, 1, 2, -7, " 3 ", "+4", "010", "1_000", "1__0", 2.0, "2.0", "2.", ".0", 2.5, "1e3", "1e-1", "0x10", "1/1", 9007199254740993, 99999999999999999999]`,
	"float":   `["1.5", "2", 1.5, 2, -0.25, ".5", "5.", " 1e3 ", "1_0.5", "0x1p2", "nan", "-inf", "1,5", "e", "."]`,
	"bytes":   `["1K", "2MB", 10, 1.5, "2.5", ".5k", "1 GB", "3 megabyte", "1Mb", "1kB", "1MiB", "1b", "1 byte", "2 bytes", " 1K", "1K ", "1.K", -1, "1e3", "7E", "1Z"]`,
	"bits":    `["1K", "2Mb", 10, "1.5G", "1MB", "1kb", "1 kilobit", "1B", "1 bit", "1 byte", "1X"]`,
	"jsonarg": `["{}", "plain", "[1]", " {\"b\": 1,  \"a\": 2} ", {"a": [1, 2.5, null], "b": "é<"}, [], [true]]`,
	"dict":    `["a=1", "{\"a\": 1}", {}, {"a": {"b": [null]}}, "a=1, b='two words'", "a=b=c d=\\\"", "{'a': True, 'b': None}", " {\"a\": 1}", "{a}", "a=1 b", "a='open", "a"]`,
	"raw":     `["a", "1", 1, 2.50, true, ["a"], ["a", "z"], {"a": null}, "[1]", "a,b"]`,
}

// misfits are values that any option may get by mistake, and wholeLists those that a list may get in place of its items.
const (
	misfits    = `[null, null, "", "text", 1, true, [], ["a"], {"a": "b"}]`
	wholeLists = `["", "a", "1,2", "a, b", "a,,b", "[1, 2]", "['a', 'b']", "[a]", 1, 1.0, true, {}]`
)

var (
	kinds      = strings.Fields("str str str str path bool bool int int float bytes bits jsonarg dict raw")
	choiceSets = map[string][]string{
		"str": {"a,b", "n,s,e,w", "yes,no", "on,yes,no", "Yes,No", "0,1", "True,False,Unknown", "auto,true,false"},
		"int": {"1,2", "0,1000"}, "float": {"1.5,2"}, "raw": {"a,b"},
	}
)

// task is a spec with one input.
type task struct {
	spec *spec
	args dict
	env  map[string]string
}

type drawer struct {
	*rand.Rand
	env map[string]string
	// names counts the options, which gives each a name of its own.
	names int
}

func drawTask(seed uint64, number int) task {
	d := &drawer{Rand: rand.New(rand.NewPCG(seed, uint64(number))), env: map[string]string{}}
	s := d.spec(0, false)
	return task{s, d.args(s), d.env}
}

func (d *drawer) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d *drawer, from []T) T { return from[d.IntN(len(from))] }

func (d *drawer) sample(list string) any { return pick(d, parse(list).([]any)) }

func (d *drawer) spec(depth int, inList bool) *spec {
	s := &spec{}
	for range 1 + d.IntN(3) {
		s.options = append(s.options, d.option(depth, inList))
	}
	for len(s.options) > 1 && d.oneIn(2) {
		d.addRule(s)
	}
	return s
}

func (d *drawer) option(depth int, inList bool) *option {
	d.names++
	o := &option{name: fmt.Sprint("o", d.names), kind: pick(d, kinds), isList: d.oneIn(5), required: d.oneIn(10), secret: d.oneIn(6)}
	for i := 0; d.oneIn(5); i++ {
		o.aliases = append(o.aliases, fmt.Sprint(o.name, "_", i))
	}
	if depth < 2 && d.oneIn(4) {
		o.kind, o.isList = "dict", d.oneIn(2)
		// The items of a list share one spec, so omittedStruct could not loosen it for some of them only.
		o.byValue = !o.isList && !inList && d.oneIn(2)
		o.sub = d.spec(depth+1, inList || o.isList)
		return o
	}
	if sets := choiceSets[o.kind]; sets != nil && d.oneIn(3) {
		o.choices = strings.Split(pick(d, sets), ",")
	}
	if !o.required && d.oneIn(4) {
		o.fallback = d.text(o)
	}
	for i := 0; d.oneIn(6); i++ {
		name := fmt.Sprint("DRAWN_", d.names, "_", i)
		o.env = append(o.env, name)
		if !d.oneIn(3) {
			d.env[name] = pick(d, []string{d.text(o), d.text(o), ""})
		}
	}
	return o
}

// text is a valid value, as a tag or a variable has it.
func (d *drawer) text(o *option) string {
	if o.choices != nil {
		return pick(d, o.choices)
	}
	return parse(samples[o.kind]).([]any)[d.IntN(2)].(string)
}

func (d *drawer) addRule(s *spec) {
	order := d.Perm(len(s.options))
	var names []string
	for _, i := range order[:2+d.IntN(len(order)-1)] {
		names = append(names, s.options[i].name)
	}
	r, first := &s.rules, s.options[order[0]]
	switch n := d.IntN(7); {
	case n < 3 && !first.isList && slices.Contains([]string{"str", "int", "bool"}, first.kind):
		rules := pick(d, []*[]ansible.RequiredIf{&r.RequiredIf, &r.RequiredOneOfIf})
		*rules = append(*rules, ansible.RequiredIf{Option: first.name, Value: strings.Replace(d.text(first), "off", "false", 1), Requires: names[1:]})
	case n == 3:
		r.RequiredBy = map[string][]string{first.name: names[1:]}
	default:
		groups := pick(d, []*[][]string{&r.MutuallyExclusive, &r.RequiredTogether, &r.RequiredOneOf})
		*groups = append(*groups, names)
	}
}

func (d *drawer) args(s *spec) dict {
	args := dict{}
	for _, o := range s.options {
		for _, name := range append([]string{o.name}, o.aliases...) {
			if d.oneIn(2) || name == o.name && o.required && !d.oneIn(4) {
				args[name] = d.value(o)
			}
		}
	}
	if d.oneIn(60) {
		args["unknown"] = 1
	}
	return args
}

func (d *drawer) value(o *option) any {
	switch {
	case d.oneIn(15):
		return d.sample(misfits)
	case !o.isList:
		return d.element(o)
	case o.sub == nil && d.oneIn(3):
		return d.sample(wholeLists)
	}
	items := []any{}
	for range d.IntN(4) {
		if items = append(items, d.element(o)); d.oneIn(25) {
			items[len(items)-1] = d.sample(misfits)
		}
	}
	return items
}

func (d *drawer) element(o *option) any {
	switch {
	case o.sub != nil:
		return d.args(o.sub)
	case d.oneIn(2):
		return d.text(o)
	}
	return d.sample(samples[o.kind])
}
