package ansible

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func moduleOf[O any]() Module {
	return Define(Spec{Name: "sample"}, func(_ context.Context, _ *Task, o *O) (any, error) { return map[string]any{"echo": o}, nil })
}

// withField is a module with one field, made at run time so that go vet lets its tag be wrong.
func withField[T any](tag string) Module {
	module := moduleOf[struct{}]()
	module.options = reflect.StructOf([]reflect.StructField{{Name: "A", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tag)}})
	return module
}

func returning[R any]() Module {
	module := moduleOf[struct{}]()
	module.result = reflect.TypeFor[R]()
	return module
}

type tree struct {
	Children []tree    `opt:"children" json:"children"`
	Planted  time.Time `json:"planted"`
}

func TestCheckRefuses(t *testing.T) {
	type unexported struct {
		a string `opt:"a"` //nolint:unused // the fault under test
	}
	type inner struct {
		Src string `opt:"src,valut"`
	}
	type vaulted struct {
		Src string `opt:"src,vault"`
	}
	ruled := moduleOf[sample]()
	ruled.spec.Rules = Rules{RequiredIf: []RequiredIf{{"state", "absent", []string{"title"}}}}
	for want, module := range map[string]Module{
		`unknown flag "secert". Did you mean "secret"?`:   withField[string](`opt:"a,secert"`),
		`unknown flag "omitempty". The flags are`:         withField[string](`opt:"a,omitempty"`),
		`unknown flag " required"`:                        withField[string](`opt:"a, required"`),
		`unknown tag "defaults". Did you mean "default"?`: withField[string](`opt:"a" defaults:"b"`),
		`secret is a flag`:                                withField[string](`opt:"a" secret:"true"`),
		`its tag is not a list`:                           withField[string](`opt: "a"`),
		`does nothing without an opt tag`:                 withField[string](`json:"a" default:"b"`),
		`needs a name`:                                    withField[string](`opt:""`),
		`"" is not an option's name`:                      withField[string](`opt:",required"`),
		`the name a is used twice`:                        withField[string](`opt:"a" aliases:"a"`),
		`cannot have a default`:                           withField[string](`opt:"a,required" default:"b"`),
		`bad default: value of a must be one of`:          withField[string](`opt:"a" default:"d" choices:"b,c"`),
		`bad default: argument 'a' must be an integer`:    withField[int](`opt:"a" default:"ten"`),
		`bad default: argument 'a' is out of range`:       withField[[]uint](`opt:"a" default:"1,-1"`),
		`bad default: argument 'a' must be a number of`:   withField[time.Duration](`opt:"a" default:"1d"`),
		`choices are for strings and numbers`:             withField[bool](`opt:"a" choices:"yes"`),
		`the choice "one" does not fit int`:               withField[int](`opt:"a" choices:"one,2"`),
		`the choice "300" does not fit uint8`:             withField[uint8](`opt:"a" choices:"300"`),
		`unknown tag "no_log". The tags are`:              withField[string](`opt:"a" no_log:"true"`),
		`and has "use b"`:                                 withField[string](`opt:"a" deprecated:"use b"`),
		`2031-12-31, and has ""`:                          withField[string](`opt:"a" deprecated:""`),
		`alias b: what is deprecated needs`:               withField[string](`opt:"a" deprecatedaliases:"b"`),
		`the flag path is for strings`:                    withField[bool](`opt:"a,path"`),
		`destinationif must be`:                           withField[string](`opt:"a,file" destinationif:"b=c"`),
		`option a.src: the controller finds no file`:      withField[vaulted](`opt:"a"`),
		`option a.src: unknown flag "valut"`:              withField[[]inner](`opt:"a"`),
		`chan int cannot be bound`:                        withField[[]chan int](`opt:"a"`),
		`map[int]string cannot be bound`:                  withField[map[int]string](`opt:"a"`),
		`[2]int cannot be bound`:                          withField[[2]int](`opt:"a"`),
		`*int cannot be bound`:                            withField[**int](`opt:"a"`),
		`fmt.Stringer cannot be bound`:                    withField[fmt.Stringer](`opt:"a"`),
		`use a string with the flag bytes`:                withField[[]byte](`opt:"a"`),
		`time.Time has no field with an opt tag`:          withField[time.Time](`opt:"a"`),
		`cannot be bound in a map`:                        withField[map[string]sampleInner](`opt:"a"`),
		`ansible.tree holds itself`:                       moduleOf[tree](),
		`field unexported.a: it must be exported`:         moduleOf[unexported](),
		`not by a pointer`:                                moduleOf[struct{ *sampleInner }](),
		`the options: string is not a struct`:             moduleOf[string](),
		`title is not the main name of an option`:         ruled,
		`the result: []string is not a struct`:            returning[[]string](),
		`its facts must be`:                               returning[Facts[string]](),
		`make it with ansible.Define`:                     {},
	} {
		assert.ErrorContains(t, module.Check(), want)
	}
}

func TestCheckAccepts(t *testing.T) {
	for _, module := range []Module{moduleOf[sample](), moduleOf[typed](), returning[tree](), withField[string](`opt:"a" json:"a" yaml:"a" default:"say \"b\""`)} {
		assert.NoError(t, module.Check())
	}
}

func TestAFaultStopsDescribeButNotATask(t *testing.T) {
	module := moduleOf[struct {
		Token string `opt:"token,secert"`
	}]()
	_, err := describeAll([]Module{moduleOf[sample](), module})
	require.ErrorContains(t, err, "secert")
	assert.NotContains(t, resultOf(t, module, `{"token": "a"}`), "failed")
}

func TestReturnsOfAnyPackage(t *testing.T) {
	returns := returnsOf(reflect.TypeFor[Facts[tree]]())
	require.Len(t, returns, 1)
	assert.Equal(t, "kubego/module_utils/ansible.Facts.Facts", returns[0].Source)
	assert.Equal(t, []Option{
		{Name: "children", Type: "list", Elements: "dict", Source: "kubego/module_utils/ansible.tree.Children"},
		{Name: "planted", Type: "str", Source: "kubego/module_utils/ansible.tree.Planted"},
	}, returns[0].Options)
}
