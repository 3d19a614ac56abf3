package reconcile

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"kubego/internal/nested"
)

// droppedField is a field that the server's answer lacks, or has with another value.
type droppedField struct {
	path, name string
	absent     bool
}

// comparison finds what an object lacks of what was asked. It allows for what the server adds, reorders and respells.
type comparison struct {
	// exact counts nulls and empty values too. Elsewhere the server answers those with its defaults.
	exact bool
}

func (c comparison) missing(at path, shown string, asked, stored any) (dropped []droppedField) {
	here := []droppedField{{shown, at.last(), stored == nil}}
	switch value := asked.(type) {
	case map[string]any:
		for field, inner := range value {
			// serviceAccount is the old name of serviceAccountName, which wins.
			if !strings.HasPrefix(field, "$") && (field != "serviceAccount" || value["serviceAccountName"] == nil) {
				dropped = append(dropped, c.missing(at.with(field), strings.TrimPrefix(shown+"."+field, "."), inner, nested.Map(stored)[field])...)
			}
		}
	case []any:
		if c.exact && len(value) == 0 && !isZero(stored) {
			return here
		}
		dropped = c.missingItems(at, shown, value, nested.Get[[]any](stored))
	default:
		// A false, or no replicas, is a value like any other. Other zeros ask for the default.
		counts := c.exact || !isZero(asked) || asked == false || asked == int64(0) && at.last() == "replicas"
		if counts && !(isZero(asked) && isZero(stored)) && !equivalent(asked, stored) {
			return here
		}
	}
	if dropped != nil && stored == nil {
		return here
	}
	return dropped
}

// missingItems reports the first item that no stored one has all of. It tries the next in order first.
func (c comparison) missingItems(at path, shown string, asked, stored []any) []droppedField {
	next := 0
	for i, item := range asked {
		if nested.Map(item)["$patch"] != nil || c.missing(at, "", item, nil) == nil {
			continue
		}
		found := false
		for tried := 0; tried < len(stored) && !found; tried++ {
			found = c.missing(at, "", item, stored[next%len(stored)]) == nil
			next++
		}
		if !found {
			return c.missing(at, fmt.Sprintf("%s[%d]", shown, i), item, c.closest(at, item, stored))
		}
	}
	return nil
}

// closest returns the stored item that lacks the fewest of an item's fields, or nil.
func (c comparison) closest(at path, item any, stored []any) (best any) {
	fewest := math.MaxInt
	for _, other := range stored {
		if count := len(c.missing(at, "", item, other)); count < fewest {
			best, fewest = other, count
		}
	}
	return best
}

// The exponent is bounded because parsing takes time in proportion to it.
var quantity = regexp.MustCompile(`^[+-]?[\d.]{1,30}([numkKMGTPE]i?|[eE][+-]?\d{1,2})?$`)

// equivalent allows for the server's spelling of a quantity, a time, a duration and base64.
func equivalent(asked, stored any) bool {
	if asked == stored || stored == nil {
		return asked == stored
	}
	// A field that is a float, such as a CRD's maximum, rounds a large integer.
	if integer, ok := asked.(int64); ok && stored == float64(integer) {
		return true
	}
	a, b := fmt.Sprint(asked), fmt.Sprint(stored)
	if strings.Join(strings.Fields(a), "") == b {
		return true
	}
	if quantity.MatchString(a) && quantity.MatchString(b) {
		x, errX := resource.ParseQuantity(a)
		y, errY := resource.ParseQuantity(b)
		x.RoundUp(resource.Milli)
		y.RoundUp(resource.Milli)
		if errX == nil && errY == nil && x.Cmp(y) == 0 {
			return true
		}
	}
	if x, err := time.Parse(time.RFC3339, a); err == nil {
		y, err := time.Parse(time.RFC3339, b)
		return err == nil && x.Unix() == y.Unix()
	}
	x, errX := time.ParseDuration(a)
	y, errY := time.ParseDuration(b)
	return errX == nil && errY == nil && x == y
}
