package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/registration"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

func chartConstants() string {
	levels := map[crdpolicy.RuleID]crdpolicy.Level{}
	for _, rule := range crdpolicy.Rules {
		levels[rule.ID] = rule.Default
	}
	return indentedJSON(struct {
		RuleLevels                                                          map[crdpolicy.RuleID]crdpolicy.Level
		BuiltInGroups, SafeGroups, Workloads, RequestKeys                   []string
		IDKey, RedeployKey, DeploymentIDKey, BumpField, RulesKey, ExemptKey string
	}{
		levels, stamp.BuiltInGroups, safeGroups(), stamp.Workloads, config.Stamp{}.RequestKeys(),
		stamp.IDKey, stamp.RedeployKey, stamp.DeploymentIDKey, stamp.BumpField, registration.Key, object.ExemptAnnotation,
	}, "") + "\n"
}

// safeGroups returns the groups that have a kind which is stamped whoever owns it.
func safeGroups() []string {
	groups := []string{object.WorkloadGroup}
	for _, fact := range catalogue.KeepsAnnotations.Facts() {
		for _, kind := range fact.Kinds {
			plural, group, _ := strings.Cut(kind, ".")
			if groups = append(groups, group); plural == "*" { // It matches dots too.
				groups = append(groups, kind)
			}
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func workloadList() string { return "[" + strings.Join(stamp.Workloads, ", ") + "]\n" }

func groupList(trait catalogue.Trait) func() string {
	return func() (list string) {
		for _, group := range trait.Groups() {
			list += fmt.Sprintf("    - %q\n", group)
		}
		return list
	}
}

// configSchema refers to the definitions at the end of values.schema.json for the types that are more than their shape.
func configSchema() string {
	definitions := map[reflect.Type]string{
		reflect.TypeFor[config.Level](): "level", reflect.TypeFor[config.Match](): "match",
		reflect.TypeFor[time.Time](): "day", reflect.TypeFor[[]string](): "strings",
	}
	reflector := jsonschema.Reflector{FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true, DoNotReference: true, Anonymous: true}
	reflector.Mapper = func(t reflect.Type) *jsonschema.Schema {
		if name, defined := definitions[t]; defined {
			return &jsonschema.Schema{Ref: "#/definitions/" + name}
		}
		return nil
	}
	schema := reflector.Reflect(config.Config{})
	schema.Version = ""
	schema.Properties.Delete("ownGroups") // The chart has it at the top.
	schema.Properties.Value("apiVersion").Const, schema.Properties.Value("kind").Const = config.APIVersion, config.Kind
	ids := &jsonschema.Schema{}
	for _, id := range crdpolicy.IDs() {
		ids.Enum = append(ids.Enum, id)
	}
	schema.Properties.Value("crds").Properties.Value("rules").PropertyNames = ids
	return indentedJSON(schema, "    ") + ",\n"
}
