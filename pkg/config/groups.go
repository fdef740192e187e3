package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"genstamp.io/genstamp/internal/text/glob"
)

// EveryGroup in OwnGroups asks for the cluster-wide policy.
const EveryGroup = "*"

// Owns reports whether a <plural>.<group> is in an own group, or in one beneath it.
func (c *Config) Owns(resource string) bool {
	_, group, _ := strings.Cut(resource, ".")
	return slices.ContainsFunc(c.OwnGroups, func(own string) bool {
		return own == EveryGroup || group == own || strings.HasSuffix(group, "."+own)
	})
}

// NamesOwnGroups reports whether someone has said which groups are their own, even if that is none.
func (c *Config) NamesOwnGroups() bool { return c.OwnGroups != nil && !c.standIn }

// WithOwnGroups returns a copy that has these own groups, in place of any that it had.
func (c *Config) WithOwnGroups(groups []string) *Config {
	changed := *c
	changed.OwnGroups, changed.standIn = append([]string{}, groups...), false
	if !c.NamesOwnGroups() && c.CRDs.Level == Deny { // That level was not meant for outsiders, as there were none.
		changed.CRDs.Level = Warn
	}
	return &changed
}

// LevelOf returns a CRD's level, and the override that sets it, if one does.
func (c *Config) LevelOf(crd string, now time.Time) (Level, *CRDOverride) {
	for i, override := range c.CRDs.Overrides {
		if end, ends := override.End(); ends && !now.Before(end) {
			continue
		}
		if glob.Any(override.Match, crd) {
			return override.Level, &c.CRDs.Overrides[i]
		}
	}
	return c.LevelOfGroup(crd), nil
}

// LevelOfGroup returns the level that a CRD has unless an override matches it.
func (c *Config) LevelOfGroup(crd string) Level {
	if c.Owns(crd) {
		return Deny
	}
	return c.CRDs.Level
}

// CheckOwnGroup returns an error for what cannot be an entry of OwnGroups.
func CheckOwnGroup(group string) error {
	if group != EveryGroup && len(validation.IsDNS1123Subdomain(group)) > 0 {
		return fmt.Errorf("%.80q is not an API group, such as example.com, which also covers those beneath it", group)
	}
	return nil
}
