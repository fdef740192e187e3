package health

import (
	"fmt"
	"testing"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

func TestWhatAnObjectIsKnownBy(t *testing.T) {
	const (
		tagged    = `"annotations": {"genstamp.io/deployment-id": "r2"}`
		stamped   = `"annotations": {"genstamp.io/deployment-id": "r2", "genstamp.io/correlation-id": "c", "genstamp.io/stamped-for": "3/0"}`
		passedBy  = `"annotations": {"genstamp.io/deployment-id": "r2", "genstamp.io/correlation-id": "c", "genstamp.io/stamped-for": "2/0"}`
		terraform = `, "managedFields": [{"manager": "Terraform", "fieldsV1": {"f:spec": {}}}]`
	)
	own, none := config.Default().WithOwnGroups([]string{"example.com"}), config.Default().WithOwnGroups(nil)
	widgets, jobs := object.Kind{Group: "example.com", Plural: "widgets"}, object.Kind{Group: "batch", Plural: "jobs"}
	for name, c := range map[string]struct {
		cfg            *config.Config
		kind           object.Kind
		metadata, want string
	}{
		"an own kind":                      {own, widgets, stamped, "stamped c"},
		"one that the webhook missed":      {own, widgets, tagged, "stamped "},
		"Terraform's object":               {own, widgets, stamped + terraform, "left as sent r2"},
		"a vendor's kind":                  {none, widgets, stamped, "left as sent r2"},
		"a kind that reaches no webhook":   {config.Default(), jobs, tagged, "left as sent r2"},
		"no configuration, and no stamp":   {config.StandIn(), object.Workloads[1], tagged, "left as sent r2"},
		"no configuration, and a stamp":    {config.StandIn(), widgets, stamped, "stamped c"},
		"no configuration, and a leftover": {config.StandIn(), widgets, passedBy, "left as sent r2"},
	} {
		data := []byte(`{"metadata": {"generation": 3, ` + c.metadata + `}}`)
		m, err := object.ParseMetadata(data)
		identity := NewStamping(c.cfg.ForKind(c.kind)).Identify(m, data)
		if got := fmt.Sprint(identity.Treatment, " ", identity.ID); err != nil || got != c.want {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}
