package ansible

import "strings"

// boundStruct is what the options of a module, or the sub-options in one value, were set to.
type boundStruct []boundOption

type boundOption struct {
	Option
	// given is false for a default.
	given        bool
	givenAliases []string
	// value is nil if the option is unset. Sub-options are a boundStruct, or a list of them.
	value any
	// implied is what an omitted struct got from its sub-options' defaults and variables.
	implied boundStruct
}

func (o boundOption) isSet() bool { return o.given || o.Default != nil }

func (b boundStruct) option(name string) boundOption {
	for _, option := range b {
		if option.Name == name {
			return option
		}
	}
	return boundOption{}
}

// structs returns the option's sub-options: once, or once for each item of its list.
func (o boundOption) structs(withImplied bool) (all []boundStruct) {
	items, isList := o.value.([]any)
	if !isList {
		items = []any{o.value}
	}
	for _, item := range items {
		if inner, ok := item.(boundStruct); ok {
			all = append(all, inner)
		}
	}
	if withImplied && o.implied != nil {
		all = append(all, o.implied)
	}
	return all
}

// under returns every struct at a prefix such as "parent.child.". The empty prefix is b itself.
func (b boundStruct) under(prefix string, withImplied bool) (all []boundStruct) {
	name, rest, nested := strings.Cut(prefix, ".")
	if !nested {
		return []boundStruct{b}
	}
	for _, inner := range b.option(name).structs(withImplied) {
		all = append(all, inner.under(rest, withImplied)...)
	}
	return all
}

// asInvocation returns a bound value as invocation shows it.
func asInvocation(value any) any {
	switch typed := value.(type) {
	case boundStruct:
		values := make(map[string]any, len(typed))
		for _, option := range typed {
			switch {
			case option.isSet() && option.isHidden():
				values[option.Name] = Hidden
			case option.Options != nil:
				values[option.Name] = asInvocation(option.value)
			default:
				values[option.Name] = option.value
			}
		}
		return values
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = asInvocation(item)
		}
		return items
	}
	return value
}
