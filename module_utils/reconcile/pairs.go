package reconcile

import "kubego/internal/nested"

// pair is a dictionary of a definition, with the one at the same place in the live object.
type pair struct {
	at path
	// live is nil if the object has no such dictionary.
	desired, live map[string]any
	// inList says that the dictionary is inside a list, and replaced that a strategic merge patch replaces that list whole.
	inList, replaced bool
}

// eachPair visits every dictionary of desired, outermost first. Visit may edit the pair's desired.
func eachPair(desired, live map[string]any, visit func(pair)) {
	pair{desired: desired, live: live}.walk(visit)
}

func (p pair) walk(visit func(pair)) {
	visit(p)
	for field, value := range p.desired {
		inner := p
		switch value := value.(type) {
		case map[string]any:
			inner.at, inner.desired, inner.live = p.at.with(field), value, nested.Map(p.live, field)
			inner.walk(visit)
		case []any:
			inner.at, inner.inList = p.at.with(field), true
			key, merges := itemKeyAt(inner.at)
			inner.replaced = p.replaced || !merges
			list := nested.Maps(value)
			for i, live := range key.counterparts(list, nested.Maps(p.live, field)) {
				inner.desired, inner.live = list[i], live
				inner.walk(visit)
			}
		}
	}
}
