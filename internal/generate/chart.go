package main

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/registration"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

func chartFacts() string {
	levels := map[crdpolicy.RuleID]crdpolicy.Level{}
	for _, rule := range crdpolicy.Rules {
		levels[rule.ID] = rule.Default
	}
	return indentedJSON(struct {
		RuleLevels                              map[crdpolicy.RuleID]crdpolicy.Level
		BuiltInGroups, Workloads, RequestKeys   []string
		IDKey, RedeployKey, BumpField, RulesKey string
	}{levels, stamp.BuiltInGroups, stamp.Workloads, config.Stamp{}.RequestKeys(), stamp.IDKey, stamp.RedeployKey, stamp.BumpField, registration.Key}, "") + "\n"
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
