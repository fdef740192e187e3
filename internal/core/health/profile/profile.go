// Package profile evaluates the CEL expressions that say how to read the status of one kind.
// Nothing of CEL is set up until the first expression is compiled.
package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Source is the text of a profile. An empty expression leaves its question to the general rules.
type Source struct {
	Observed  string
	Ready     string
	Failed    string
	Suspended string
	Ignore    string
}

// Or returns s, with the expressions that it lacks taken from other.
func (s Source) Or(other Source) Source {
	return Source{
		cmp.Or(s.Observed, other.Observed), cmp.Or(s.Ready, other.Ready), cmp.Or(s.Failed, other.Failed),
		cmp.Or(s.Suspended, other.Suspended), cmp.Or(s.Ignore, other.Ignore),
	}
}

// Problem is an expression that cannot be compiled, or that failed on an object.
type Problem struct {
	Key   string // as in the configuration, such as ready
	Cause error
}

func (p *Problem) Error() string {
	return fmt.Sprintf("error in the profile's %s expression: %v", p.Key, p.Cause)
}

// IsAbsence reports whether the expression named a field that the object lacks. CEL has no type for that error.
func (p *Problem) IsAbsence() bool { return strings.HasPrefix(p.Cause.Error(), "no such key") }

// Profile is a compiled Source. It is safe for concurrent use.
type Profile struct {
	observed, ready, failed, suspended, ignore *expression

	fields   []string // the top-level fields that the expressions name
	problems []*Problem
}

// Check returns what is wrong with a profile's expressions.
func Check(source Source) []*Problem { return Compile(source).problems }

// Compile prepares a profile. One that Check refuses gives its problem for every object.
func Compile(source Source) *Profile {
	p := &Profile{}
	add := func(key, text string, results ...*types.Type) *expression {
		if text == "" {
			return nil
		}
		e, err := compile(key, text, results)
		if err != nil {
			p.problems = append(p.problems, &Problem{key, err})
			return nil
		}
		p.fields = append(p.fields, e.fields...)
		return e
	}
	p.observed = add("observed", source.Observed, types.IntType, types.StringType, types.NewOptionalType(types.DynType))
	p.ready = add("ready", source.Ready, types.BoolType, types.NewOptionalType(types.BoolType))
	p.failed = add("failed", source.Failed, types.BoolType)
	p.suspended = add("suspended", source.Suspended, types.BoolType)
	p.ignore = add("ignore", source.Ignore, types.BoolType)
	return p
}

// Answers are what a profile says of one object. A nil answer was not given.
type Answers struct {
	Ignore, Suspended bool
	Ready, Failed     *bool

	Observed      *int64
	NotObserved   bool // the place that observed names is empty
	BadlyObserved bool // observed failed in any other way

	Problem *Problem // of the first expression that failed
}

// Evaluate asks every expression about an object in JSON. It decodes only the fields that they name.
func (p *Profile) Evaluate(object []byte) (a Answers) {
	if len(p.problems) > 0 {
		return Answers{Problem: p.problems[0]}
	}
	fields := p.decode(object)
	isTrue := func(answer *bool) bool { return answer != nil && *answer }
	if a.Ignore = isTrue(a.ask(p.ignore, fields)); a.Ignore {
		return a
	}
	a.Suspended = isTrue(a.ask(p.suspended, fields))
	a.askGeneration(p.observed, fields)
	if a.Failed = a.ask(p.failed, fields); !isTrue(a.Failed) {
		a.Ready = a.ask(p.ready, fields)
	}
	return a
}

func (p *Profile) decode(object []byte) map[string]any {
	// These two are always there, so that has(status.phase) works on a new object.
	fields := map[string]any{"spec": map[string]any{}, "status": map[string]any{}}
	r := jsonscan.NewReader(object)
	for name := range r.Members() {
		var value any
		if slices.Contains(p.fields, string(name)) && kubejson.Unmarshal(r.Raw(), &value) == nil && value != nil {
			fields[string(name)] = value
		}
	}
	return fields
}

func (a *Answers) note(e *expression, cause error) {
	a.Problem = cmp.Or(a.Problem, &Problem{e.key, cause})
}

func (a *Answers) ask(e *expression, fields map[string]any) *bool {
	if e == nil {
		return nil
	}
	value, _, err := e.program.Eval(fields)
	if optional, is := value.(*types.Optional); is {
		if !optional.HasValue() {
			return nil // It leaves this object to the general rules.
		}
		value = optional.GetValue()
	}
	if answer, ok := value.(types.Bool); ok && err == nil {
		return new(bool(answer))
	}
	if err == nil {
		err = fmt.Errorf("expected bool, found %s", value.Type().TypeName())
	}
	a.note(e, err)
	return nil
}

func (a *Answers) askGeneration(e *expression, fields map[string]any) {
	if e == nil {
		return
	}
	value, _, err := e.program.Eval(fields)
	if err == nil {
		a.Observed, err = generation(value)
	}
	// An absent field may also be a slip in the profile, so it is still told.
	a.BadlyObserved = err != nil && !(&Problem{Cause: err}).IsAbsence()
	a.NotObserved = a.Observed == nil && !a.BadlyObserved
	if err != nil {
		a.note(e, err)
	}
}

func generation(value ref.Val) (*int64, error) {
	switch value := value.(type) {
	case types.Int:
		return new(int64(value)), nil
	case types.Null:
		return nil, nil
	case *types.Optional:
		if !value.HasValue() {
			return nil, nil
		}
		return generation(value.GetValue())
	case types.String:
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return &n, nil
		}
		return nil, fmt.Errorf("expected a generation, found %.40q", string(value))
	}
	return nil, errors.New("expected a generation, found " + value.Type().TypeName())
}
