package profile

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
)

// The limits on one expression. A search through a list of conditions costs about ten for each.
const (
	maxLength = 4096
	maxDepth  = 32
	maxCost   = 100_000
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		cel.ParserExpressionSizeLimit(maxLength), cel.ParserRecursionLimit(maxDepth))
})

type expression struct {
	key     string
	fields  []string
	program cel.Program
}

// compile checks that an expression can give one of the results. The first is named in the error.
func compile(key, text string, results []*types.Type) (*expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, firstOf(issues)
	}
	e := &expression{key: key, fields: namesIn(env, parsed)}
	var variables []cel.EnvOption
	for _, field := range e.fields {
		if slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(field)) { // YAML's spellings would pass for fields.
			return nil, fmt.Errorf("%s: CEL has only true and false, in lower case", field)
		}
		variables = append(variables, cel.Variable(field, cel.DynType))
	}
	if env, err = env.Extend(variables...); err != nil {
		return nil, err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstOf(issues)
	}
	gives := checked.OutputType()
	if gives.Kind() != types.DynKind && !slices.ContainsFunc(results, func(t *types.Type) bool { return t.IsAssignableType(gives) }) {
		return nil, fmt.Errorf("expected %s, but it gives %s", results[0], gives)
	}
	e.program, err = env.Program(checked, cel.CostLimit(maxCost))
	return e, err
}

// namesIn returns the identifiers that are no types. A kind may have top-level fields of any name.
func namesIn(env *cel.Env, parsed *cel.Ast) (names []string) {
	for _, node := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		name := node.AsIdent()
		if _, isType := env.CELTypeProvider().FindIdent(name); !isType && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// firstOf words an error on one line; CEL's own form draws the place beneath the source.
func firstOf(issues *cel.Issues) error {
	first := issues.Errors()[0]
	if column := first.Location.Column(); column >= 0 {
		return fmt.Errorf("column %d: %s", column+1, first.Message)
	}
	return fmt.Errorf("%s", first.Message)
}
