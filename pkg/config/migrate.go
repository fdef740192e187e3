package config

import (
	"errors"
	"slices"
)

// storedFile is a file as any release wrote it. A key that is tagged former is read, and never offered.
type storedFile struct {
	Config `yaml:",inline"`

	Stamp storedStamp `yaml:"stamp"`
}

type storedStamp struct {
	Stamp `yaml:",inline"`

	Scope     scope    `yaml:"scope,former"`
	OwnGroups []string `yaml:"ownGroups,former"` // counted only under scope known, and only for the stamp
}

type scope string

func (scope) choices() []string { return []string{"all", "known"} }

// migrate returns a configuration that denies the same CRDs, and stamps the same kinds, as the file always did.
func (f storedFile) migrate() (*Config, error) {
	c := f.Config
	c.Stamp = f.Stamp.Stamp
	if c.OwnGroups != nil && (f.Stamp.Scope != "" || f.Stamp.OwnGroups != nil) {
		return nil, errors.New("ownGroups takes the place of stamp.scope and stamp.ownGroups; remove those")
	}
	switch {
	case c.CRDs.Level != "":
	case c.OwnGroups != nil:
		c.CRDs.Level = Warn
	default:
		c.CRDs.Level = Deny
	}
	if f.Stamp.Scope == "known" {
		c.OwnGroups = append([]string{}, f.Stamp.OwnGroups...)
		c.CRDs.Overrides = keepingLevels(c.CRDs, c.OwnGroups)
	}
	return &c, nil
}

// keepingLevels returns the overrides under which groups that become own groups keep the levels that they had.
func keepingLevels(crds CRDs, groups []string) []CRDOverride {
	var own Match
	for _, group := range groups {
		own = append(own, "*."+group)
	}
	last := len(crds.Overrides) - 1
	switch {
	case last >= 0 && crds.Overrides[last].deniesForGood(own): // The chart's, which ownGroups now says.
		return crds.Overrides[:last]
	case len(own) == 0, crds.Level == Deny:
		return crds.Overrides
	}
	return append(crds.Overrides, CRDOverride{Match: own, Level: crds.Level, Reason: "stamped, but not denied"})
}

func (o CRDOverride) deniesForGood(match Match) bool {
	return o.Level == Deny && o.Expires.IsZero() && len(match) > 0 && slices.Equal(o.Match, match)
}
