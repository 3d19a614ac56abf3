package ansible

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var quoters = map[string]func(string) string{
	"%q":  strconv.Quote,
	"%+q": strconv.QuoteToASCII,
	"JSON with HTML escapes": func(text string) string {
		data, _ := json.Marshal(text)
		return string(data)
	},
	"JSON": func(text string) string {
		data, _ := marshal(text)
		return strings.TrimSpace(string(data))
	},
	"JSON in ASCII with escaped slashes": func(text string) string {
		data, _ := json.Marshal(text)
		return strings.ReplaceAll(string(appendASCII(nil, data)), "/", `\/`)
	},
}

func TestConcealedValuesAreMaskedHoweverOftenEscaped(t *testing.T) {
	for _, value := range []string{
		"plain", `pass"word`, `C:\new\u0041\`, "<a>&/b", "two\nlines\tand\x01\x7f", "é\u2028😀 it's", "raw\xff\xfebytes", `{"key": "a\"b"}`,
	} {
		task := NewTask("sample")
		task.Conceal(value)
		var check func(path, message, want string, depth int)
		check = func(path, message, want string, depth int) {
			assert.Equal(t, want, task.Scrub(message), "%q quoted by%s", value, path)
			for name, quote := range quoters {
				if depth > 0 {
					check(path+" "+name, quote(message), quote(want), depth-1)
				}
			}
		}
		check("", "denied: <"+value+"> and "+base64.StdEncoding.EncodeToString([]byte(value)), "denied: <"+Stars+"> and "+Stars, 3)
	}
}

func TestScrub(t *testing.T) {
	for name, c := range map[string]struct {
		secrets, concealed []string
		message, want      string
	}{
		"a value that starts with another": {nil, []string{"abcd", "abcdef"}, "abcdef abcd", Stars + " " + Stars},
		"a short value":                    {nil, []string{"on"}, "it is on", "it is on"},
		"a short credential":               {[]string{"pw"}, nil, "bad pw", "bad " + Stars},
		"a URL as the value":               {nil, []string{"db://me:word@host/app"}, "at db://me:word@host/app", "at " + Stars},
		"a URL's scheme as the value":      {nil, []string{"postgres"}, "postgres://me:word@host", Stars + "://me:" + Stars + "@host"},
		"percent-encoded":                  {[]string{"a+b/c d="}, nil, "/a+b%2Fc%20d=?k=a%2Bb%2Fc+d%3D", "/" + Stars + "?k=" + Stars},
		"broken escapes":                   {nil, []string{`a"bc`}, `\u12 \ud83d \q a\"bc \`, `\u12 \ud83d \q ` + Stars + ` \`},
	} {
		task := NewTask("sample")
		task.Secret(c.secrets...)
		task.Conceal(c.concealed...)
		assert.Equal(t, c.want, task.Scrub(c.message), name)
	}
}

func TestThousandsOfConcealedValues(t *testing.T) {
	task := NewTask("sample")
	for i := range 5000 {
		value := fmt.Sprintf(`marker"%d`, i)
		task.Conceal(value, value)
		task.Warn("%d: %q", i, strconv.Quote(value))
	}
	for i, warning := range task.Warnings() {
		assert.Equal(t, fmt.Sprintf("%d: %q", i, strconv.Quote(Stars)), warning)
	}
}

func TestAProxyWithNoSchemeHidesItsPassword(t *testing.T) {
	module := moduleOf[struct {
		Proxy string `opt:"proxy"`
		Image string `opt:"image"`
	}]()
	result := resultOf(t, module, `{"proxy": "me:marker@proxy:3128", "image": "app:v1@sha256:00"}`)
	assert.NotContains(t, result, "marker")
	assert.Contains(t, result, `{"image":"app:v1@sha256:00","proxy":"me:********@proxy:3128"}`)
}
