package rendermatch

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

var (
	pemBlock = regexp.MustCompile(`-----BEGIN ([A-Z ]+)-----([^-]*)-----END [A-Z ]+-----`)
	// encodedPEM finds "-----BEGIN" in base64, as a kubeconfig holds its keys.
	encodedPEM = regexp.MustCompile(`LS0tLS1CRUdJTi[A-Za-z0-9+/]+=*`)
	pemPadding = regexp.MustCompile(`\s|\\n`)
	number     = regexp.MustCompile(`[-+]?\d+`)
)

func fitsText(value string, samples []string) bool {
	if plain := each(append([]string{value}, samples...), decode); !slices.Contains(plain, "") {
		value, samples = plain[0], plain[1:]
	}
	// Keys and certificates vary in length, and agree by chance on much, such as the hour of issue.
	samples = each(samples, decodePEM)
	summarize := func(text string) string {
		return pemBlock.ReplaceAllStringFunc(text, func(block string) string {
			if slices.ContainsFunc(samples, func(sample string) bool { return !strings.Contains(sample, block) }) {
				return describePEM(block)
			}
			return block
		})
	}
	lines := func(text string) []string { return strings.Split(text, "\n") }
	return aligned(summarize(decodePEM(value)), each(samples, summarize), lines, fitsLine)
}

func fitsLine(value string, samples []string) bool {
	varies := func(_ string, samples []string) bool { return !allEqual(samples) }
	// Where only numbers vary, as in a time, they may vary in width too.
	wording := func(text string) string { return number.ReplaceAllString(text, "0") }
	if allEqual(each(samples, wording)) && len(samples) > 0 && wording(value) == wording(samples[0]) {
		return aligned(value, samples, func(text string) []string { return number.FindAllString(text, -1) }, varies)
	}
	return aligned(value, samples, func(text string) []string { return strings.Split(text, "") }, varies)
}

// aligned cuts each text into parts. Each of the value's must equal a sample's in that place, or fit them.
func aligned(value string, samples []string, cut func(string) []string, fits func(string, []string) bool) bool {
	parts := cut(value)
	rows := slices.DeleteFunc(each(samples, cut), func(row []string) bool { return len(row) != len(parts) })
	for i, part := range parts {
		if beside := column(rows, i); !slices.Contains(beside, part) && !fits(part, beside) {
			return false
		}
	}
	return len(rows) > 0
}

// decode returns "" for what is not text in base64.
func decode(encoded string) string {
	plain, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(plain) {
		return ""
	}
	return string(plain)
}

func decodePEM(text string) string {
	return encodedPEM.ReplaceAllStringFunc(text, func(encoded string) string {
		if plain := decode(encoded); plain != "" {
			return plain
		}
		return encoded
	})
}

// describePEM keeps what a template decides of a generated block.
func describePEM(block string) string {
	parts := pemBlock.FindStringSubmatch(block)
	der, _ := base64.StdEncoding.DecodeString(pemPadding.ReplaceAllString(parts[2], ""))
	c, err := x509.ParseCertificate(der)
	if err != nil {
		return parts[1]
	}
	return fmt.Sprint(c.Subject, c.Issuer, c.DNSNames, c.IPAddresses, c.IsCA, c.NotAfter.Sub(c.NotBefore).Round(time.Hour))
}
