package config

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/glob"
)

// Stamp sets what counts as a deploy and what is written for one.
type Stamp struct {
	// PlainManagers are field managers whose objects are left as sent. One that starts with ! is an exception.
	PlainManagers []string `yaml:"plainManagers"`

	RequestAnnotations []string        `yaml:"requestAnnotations"`
	Redeployers        []Redeployer    `yaml:"redeployers"`
	Overrides          []StampOverride `yaml:"overrides"`
	// SkipUsers are globs of user names whose writes are left alone. One that starts with ! is an exception.
	SkipUsers []string `yaml:"skipUsers"`
	// History is how many deploys each object lists in genstamp.io/history.
	History int `yaml:"history"`
}

// Redeployer is a client whose every write is a deploy.
type Redeployer struct {
	User         string `yaml:"user" jsonschema:"required,minLength=1"`
	FieldManager string `yaml:"fieldManager"` // empty matches any
}

// StampOverride changes the settings of the kinds that it matches. A nil field sets nothing.
type StampOverride struct {
	Match          Match    `yaml:"match" jsonschema:"required"`
	Enabled        *bool    `yaml:"enabled"`
	GenerationBump *bool    `yaml:"generationBump"`
	CopyTo         []string `yaml:"copyTo"`
}

// RequestKeys returns the built-in and configured request annotations, in order of precedence.
func (s Stamp) RequestKeys() []string {
	return append([]string{stamp.RedeployKey, stamp.DeploymentIDKey}, s.RequestAnnotations...)
}

// IsRedeployer reports whether every write of this client is a deploy.
func (s Stamp) IsRedeployer(user, fieldManager string) bool {
	return slices.ContainsFunc(s.Redeployers, func(r Redeployer) bool {
		return r.User == user && (r.FieldManager == "" || r.FieldManager == fieldManager)
	})
}

// Skips reports whether a user's writes are left alone. The first entry of SkipUsers that matches
// decides, and without one the catalogue does.
func (s Stamp) Skips(user string) bool {
	for _, entry := range s.SkipUsers {
		if pattern, exception := strings.CutPrefix(entry, "!"); glob.Match(pattern, user) {
			return !exception
		}
	}
	return catalogue.ComparesAnnotations.OfUser(user) != nil
}

// StampSettingsOf returns the settings of a <plural>.<group>. Each comes from the first matching
// override that sets it, and otherwise from the catalogue and the own groups.
func (c *Config) StampSettingsOf(resource string) stamp.Settings {
	chosen := c.Stamp.OverrideOf(resource)
	settings := stamp.Settings{Treatment: stamp.LeftAsSent, CopyTo: chosen.CopyTo}
	bearsBump := catalogue.RefusesUnknownFields.OfKind(resource) == nil &&
		catalogue.DestructiveGeneration.OfKind(resource) == nil
	settings.GenerationBump = ptr.Deref(chosen.GenerationBump, bearsBump)

	wanted := c.OwnGroups == nil || c.Owns(resource) || len(chosen.CopyTo) > 0 || isKnownToBeSafe(resource)
	if ptr.Deref(chosen.Enabled, wanted && catalogue.HarmedByAnnotations.OfKind(resource) == nil) {
		settings.Treatment, settings.PlainManagers = stamp.Stamped, c.plainManagers()
	}
	return settings
}

// OverrideOf returns what the overrides together say of a <plural>.<group>. Its Match is empty.
func (s Stamp) OverrideOf(resource string) (merged StampOverride) {
	for _, o := range s.Overrides {
		if !glob.Any(o.Match, resource) {
			continue
		}
		merged.Enabled = cmp.Or(merged.Enabled, o.Enabled)
		merged.GenerationBump = cmp.Or(merged.GenerationBump, o.GenerationBump)
		if merged.CopyTo == nil {
			merged.CopyTo = o.CopyTo
		}
	}
	return merged
}

func isKnownToBeSafe(resource string) bool {
	plural, group, _ := strings.Cut(resource, ".")
	return group == "apps" && slices.Contains(stamp.Workloads, plural) || catalogue.KeepsAnnotations.OfKind(resource) != nil
}

// plainManagers resolves Stamp.PlainManagers, where the first entry that names a manager decides.
// The catalogue's come last, unless the stamp is to cover all that is sent.
func (c *Config) plainManagers() (managers []string) {
	entries := slices.Clone(c.Stamp.PlainManagers)
	if c.OwnGroups != nil {
		for _, fact := range catalogue.PlainManager.Facts() {
			entries = append(entries, fact.Managers...)
		}
	}
	for i, entry := range entries {
		if !strings.HasPrefix(entry, "!") && !slices.Contains(entries[:i], "!"+entry) {
			managers = append(managers, entry)
		}
	}
	return managers
}

// EnablesByName reports whether an override turns the stamp on for a <plural>.<group> without a glob.
// That is how a user tells the CLI of another built-in kind that is stamped.
func (s Stamp) EnablesByName(resource string) bool {
	return slices.ContainsFunc(s.Overrides, func(o StampOverride) bool {
		return o.Enabled != nil && *o.Enabled && slices.Contains(o.Match, resource)
	})
}

// VouchesForBump reports whether the user or the catalogue knows that other webhooks accept the
// generation bump on a <plural>.<group>.
func (s Stamp) VouchesForBump(resource string) bool {
	return ptr.Deref(s.OverrideOf(resource).GenerationBump, catalogue.AcceptsUnknownFields.OfKind(resource) != nil)
}
