package ansible

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Bytes is an option of Ansible's type bytes: a number, or one with a unit such as 512K, 1.5GB or "2 megabyte". K is 1024.
type Bytes int64

// Bits is an option of Ansible's type bits, which is written as Bytes is, but with Mb for MB.
type Bits int64

// decimalPattern leaves out what only Go would read, such as 0x1p2. Underscores may group digits.
var decimalPattern = regexp.MustCompile(`^[+-]?(\d+(_\d+)*)?(\.(\d+(_\d+)*)?)?([eE][+-]?\d+)?$`)

func toFloat(text string) (any, error) {
	text = strings.TrimSpace(text)
	number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil || !decimalPattern.MatchString(text) {
		return nil, errors.New("must be a number")
	}
	return number, nil
}

// toInt returns an int64, or a uint64 for what only that can hold.
func toInt(text string) (any, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if _, err := toFloat(text); err == nil {
		// A float would lose the last digits of a long number.
		if exact, ok := new(big.Rat).SetString(text); ok && exact.IsInt() {
			if n := exact.Num(); n.IsInt64() {
				return n.Int64(), nil
			} else if n.IsUint64() {
				return n.Uint64(), nil
			}
		}
	}
	return nil, errors.New("must be an integer")
}

var (
	sizePattern  = regexp.MustCompile(`^(\d*\.?\d+)\s*([A-Za-z]*)\s*$`)
	sizePrefixes = []string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}
)

// toSize reads a number of bytes or bits, whose symbol and word are given.
func toSize(text, symbol, word string) (any, error) {
	if match := sizePattern.FindStringSubmatch(text); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64)
		unit := match[2]
		for power, prefix := range sizePrefixes {
			letter := strings.ToUpper((prefix + "b")[:1])
			if unit != "" && !strings.EqualFold(unit, letter) && !strings.EqualFold(unit, prefix+word) && (power == 0 || unit != letter+symbol) {
				continue
			}
			if size := math.RoundToEven(math.Ldexp(number, 10*power)); size < math.MaxInt64 {
				return int64(size), nil
			}
			return nil, errors.New("is out of range")
		}
	}
	return nil, fmt.Errorf("must be a number of %ss, or a size such as 512K or 1.5G%s", word, symbol)
}
