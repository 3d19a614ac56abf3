package ansible

import (
	"bufio"
	"errors"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// printLongText prints what Render would, piece by piece. Render holds the JSON four times over, and
// that takes six bytes for a control character.
func printLongText(to io.Writer, task *Task, result any, failure error) error {
	value := reflect.Indirect(reflect.ValueOf(result))
	if value.Kind() != reflect.Struct {
		return printResult(to, task, result, failure)
	}
	common := task.Render(nil, failure)
	task.mu.Lock()
	defer task.mu.Unlock()
	p := &streamEncoder{out: bufio.NewWriterSize(to, 64<<10), mask: task.masker(), maskNumbers: task.maskNumbers}
	p.put(strings.TrimSuffix(string(common), "}\n"))
	p.fields(value, ",")
	p.put("}\n")
	return errors.Join(p.err, p.out.Flush())
}

// streamEncoder writes masked JSON in ASCII. An error in writing stays in out until it is flushed.
type streamEncoder struct {
	out         *bufio.Writer
	mask        func(string) string
	maskNumbers func(any) any
	err         error
}

func (p *streamEncoder) put(text string) { _, _ = p.out.WriteString(text) }

func (p *streamEncoder) fields(object reflect.Value, separator string) {
	for field, value := range object.Fields() {
		name, omit, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && (omit == "" || !value.IsZero()) {
			p.put(separator + `"` + name + `":`)
			if name == "rc" && value.CanInt() { // as in Render
				p.put(strconv.FormatInt(value.Int(), 10))
			} else {
				p.value(value)
			}
			separator = ","
		}
	}
}

func (p *streamEncoder) value(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		p.text(value.String())
	case kind == reflect.Struct:
		p.put("{")
		p.fields(value, "")
		p.put("}")
	case kind == reflect.Slice && !value.IsNil():
		p.put("[")
		for i := range value.Len() {
			p.put(","[:min(i, 1)])
			p.value(value.Index(i))
		}
		p.put("]")
	default:
		data, err := marshal(p.maskNumbers(value.Interface()))
		p.err = errors.Join(p.err, err)
		p.put(strings.TrimSpace(string(rewriteStrings(data, p.mask))))
	}
}

func (p *streamEncoder) text(text string) {
	if p.mask != nil {
		text = p.mask(text)
	}
	p.put(`"`)
	for _, r := range text {
		switch {
		case r == '\n':
			p.put(`\n`)
		case r >= ' ' && r < utf8.RuneSelf && r != '"' && r != '\\':
			_, _ = p.out.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
				const hex = "0123456789abcdef"
				_, _ = p.out.Write(append(p.out.AvailableBuffer(), '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15]))
			}
		}
	}
	p.put(`"`)
}
