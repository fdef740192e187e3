package config

import (
	"cmp"
	"fmt"
	"time"

	"genstamp.io/genstamp/internal/core/health/kindconfig"
	"genstamp.io/genstamp/internal/core/health/profile"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/glob"
)

// The values of Status.Faults.
const (
	FaultsByLevel = "by-level" // stale status is a fault only for a kind at level deny
	FaultsAll     = "all"
)

// Status sets how objects' status is judged.
type Status struct {
	// Faults says for which kinds a stale status is a fault: all, or by-level, which is the default.
	Faults    string           `yaml:"faults" jsonschema:"enum=all,enum=by-level"`
	Overrides []StatusOverride `yaml:"overrides"`
}

// StatusOverride is a profile for the kinds that it matches: CEL over an object's top-level fields.
// Each expression comes from the first matching override that sets it.
type StatusOverride struct {
	Match     Match  `yaml:"match" jsonschema:"required"`
	Observed  string `yaml:"observed"`  // the generation that the status describes
	Ready     string `yaml:"ready"`     // true once the object is ready
	Failed    string `yaml:"failed"`    // true if waiting is useless
	Suspended string `yaml:"suspended"` // true while its controller is meant to leave it alone
	Ignore    string `yaml:"ignore"`    // true for plain data
}

// CountsFaults reports whether stale status is a fault for a <plural>.<group>.
func (c *Config) CountsFaults(resource string, now time.Time) bool {
	level, _ := c.LevelOf(resource, now)
	return c.Status.Faults == FaultsAll || level == Deny
}

// ProfileOf returns what the overrides together say of a <plural>.<group>. Its Match is empty.
func (s Status) ProfileOf(resource string) (merged StatusOverride) {
	for _, o := range s.Overrides {
		if glob.Any(o.Match, resource) {
			merged = StatusOverride{
				Observed: cmp.Or(merged.Observed, o.Observed), Ready: cmp.Or(merged.Ready, o.Ready), Failed: cmp.Or(merged.Failed, o.Failed),
				Suspended: cmp.Or(merged.Suspended, o.Suspended), Ignore: cmp.Or(merged.Ignore, o.Ignore),
			}
		}
	}
	return merged
}

func (s Status) validate(p *problems) {
	if s.Faults != "" && s.Faults != FaultsAll && s.Faults != FaultsByLevel {
		p.addf("status.faults", "expected %s or %s, found %q", FaultsAll, FaultsByLevel, s.Faults)
	}
	compiled := map[profile.Source]bool{} // An alias can repeat one profile a hundred thousand times.
	for i, o := range s.Overrides {
		key := fmt.Sprintf("status.overrides[%d]", i)
		o.Match.validate(key+".match", p)
		source := profile.Source{Observed: o.Observed, Ready: o.Ready, Failed: o.Failed, Suspended: o.Suspended, Ignore: o.Ignore}
		if source == (profile.Source{}) {
			p.addf(key, "needs at least one of observed, ready, failed, suspended and ignore")
		}
		if compiled[source] {
			continue
		}
		compiled[source] = true
		for _, problem := range profile.Check(source) {
			p.addf(key+"."+problem.Key, "%v", problem.Cause)
		}
	}
}

// ForKind returns what the configuration says about judging one kind.
func (c *Config) ForKind(kind object.Kind) kindconfig.Config {
	resource := kind.Resource()
	own, settings := c.Status.ProfileOf(resource), c.StampSettingsOf(resource)
	answers := kindconfig.Config{
		Kind:          kind,
		Profile:       profile.Source{Observed: own.Observed, Ready: own.Ready, Failed: own.Failed, Suspended: own.Suspended, Ignore: own.Ignore},
		RequestKeys:   c.Stamp.RequestKeys(),
		RedeployBumps: kind.IsCustom() && settings.GenerationBump || !kind.IsCustom() && kind.Kind == "Deployment",
		CountsFaults:  func(now time.Time) bool { return c.CountsFaults(resource, now) },
	}
	if reachesWebhook := kind.IsCustom() || kind.IsWorkload() || c.Stamp.EnablesByName(resource); reachesWebhook && !c.IsStandIn() {
		answers.Stamp = &settings
	}
	return answers
}
