package config

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/glob"
)

// Scope says which kinds are stamped.
type Scope string

// The scopes.
const (
	// ScopeAll stamps every kind that the stamp is not known to harm.
	ScopeAll Scope = "all"
	// ScopeKnown stamps only where that is known to be harmless, and leaves other kinds as sent.
	ScopeKnown Scope = "known"
)

// Stamp sets what counts as a deployment and what is written for one.
type Stamp struct {
	// Scope says which kinds are stamped where no override does. Empty is ScopeAll.
	Scope Scope `yaml:"scope" jsonschema:"enum=all,enum=known"`
	// OwnGroups are API groups that ScopeKnown stamps, each with the groups beneath it.
	OwnGroups []string `yaml:"ownGroups"`
	// PlainManagers are field managers whose objects are left as sent. One that starts with ! is an exception.
	PlainManagers []string `yaml:"plainManagers"`

	RequestAnnotations []string        `yaml:"requestAnnotations"`
	Redeployers        []Redeployer    `yaml:"redeployers"`
	Overrides          []StampOverride `yaml:"overrides"`
	// SkipUsers are globs of user names whose writes are left alone. One that starts with ! is an exception.
	SkipUsers []string `yaml:"skipUsers"`
	// History is how many deployments each object lists in genstamp.io/history.
	History int `yaml:"history"`
}

// Redeployer is a client whose every write is a deployment.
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

// StampSettings are the settings in force for one kind.
type StampSettings struct {
	// Enabled is false for a kind to which the webhook adds no annotation.
	Enabled bool
	// LeftAsSent is true for such a kind if a new deployment-id still raises its generation.
	LeftAsSent     bool
	GenerationBump bool
	CopyTo         []string
}

// RequestKeys returns the built-in and configured request annotations, in order of precedence.
func (s Stamp) RequestKeys() []string {
	return append([]string{stamp.RedeployKey, stamp.DeploymentIDKey}, s.RequestAnnotations...)
}

// IsRedeployer reports whether every write of this client is a deployment.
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

// SettingsOf returns the settings of a <plural>.<group>. Each comes from the first matching
// override that sets it, and otherwise from the catalogue and the scope.
func (s Stamp) SettingsOf(resource string) StampSettings {
	settings := StampSettings{
		GenerationBump: catalogue.RefusesUnknownFields.OfKind(resource) == nil && catalogue.DestructiveGeneration.OfKind(resource) == nil,
	}
	var enabled *bool
	for _, override := range slices.Backward(s.Overrides) {
		if !glob.Any(override.Match, resource) {
			continue
		}
		if override.Enabled != nil {
			enabled = override.Enabled
		}
		if override.GenerationBump != nil {
			settings.GenerationBump = *override.GenerationBump
		}
		if override.CopyTo != nil {
			settings.CopyTo = override.CopyTo
		}
	}
	switch {
	case enabled != nil:
		settings.Enabled = *enabled
	case catalogue.HoldsNoKey.OfKind(resource) != nil:
	case s.Scope != ScopeKnown || len(settings.CopyTo) > 0 || s.knowsHarmless(resource):
		settings.Enabled = true
	default:
		settings.LeftAsSent = true
	}
	return settings
}

func (s Stamp) knowsHarmless(resource string) bool {
	plural, group, _ := strings.Cut(resource, ".")
	covers := func(own string) bool { return group == own || strings.HasSuffix(group, "."+own) }
	isWorkload := group == "apps" && slices.Contains(stamp.Workloads, plural)
	return isWorkload || slices.ContainsFunc(s.OwnGroups, covers) || catalogue.KeepsAnnotations.OfKind(resource) != nil
}

// ForManagers returns the settings of one object of the kind, given the field managers that own
// part of its spec. An object of a plain manager is left as sent.
func (k StampSettings) ForManagers(s Stamp, specManagers []string) StampSettings {
	if k.Enabled && slices.ContainsFunc(specManagers, s.IsPlainManager) {
		k.Enabled, k.LeftAsSent = false, true
	}
	return k
}

// IsPlainManager reports whether a field manager's objects are left as sent. The first entry of
// PlainManagers that names it decides. Without one, the catalogue does under ScopeKnown.
func (s Stamp) IsPlainManager(manager string) bool {
	for _, entry := range s.PlainManagers {
		if name, exception := strings.CutPrefix(entry, "!"); name == manager {
			return !exception
		}
	}
	return s.Scope == ScopeKnown && catalogue.PlainManager.OfManager(manager) != nil
}

// HasPlainManagers reports whether ForManagers could change any object's settings.
func (s Stamp) HasPlainManagers() bool { return s.Scope == ScopeKnown || len(s.PlainManagers) > 0 }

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
	for _, override := range s.Overrides {
		if override.GenerationBump != nil && glob.Any(override.Match, resource) {
			return *override.GenerationBump
		}
	}
	return catalogue.AcceptsUnknownFields.OfKind(resource) != nil
}
