// Package config reads the one configuration file of the webhook, the CLI and the monitor.
// docs/reference/configuration.md describes its keys.
package config

import "time"

// The format that this release reads. A file that names neither is taken to be of this format.
const (
	APIVersion = "genstamp.io/v1alpha1"
	Kind       = "Config"
)

// Level says what a finding does to a write.
type Level string

// The levels, from lowest to highest.
const (
	Off  Level = "off"
	Warn Level = "warn"
	Deny Level = "deny"
)

// Config is the whole file. Get one from Default, Load or Parse.
type Config struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	// OwnGroups are the API groups, each with those beneath it, in which CRDs are denied and objects stamped.
	// Empty is none. With nil there are no outsiders: CRDs.Level and the stamp cover all that is sent.
	OwnGroups []string   `yaml:"ownGroups"`
	CRDs      CRDs       `yaml:"crds"`
	Stamp     Stamp      `yaml:"stamp"`
	Status    Status     `yaml:"status"`
	Wake      []WakeRule `yaml:"wake"`

	standIn bool
}

// CRDs sets how strictly CRDs are judged.
type CRDs struct {
	Level                 Level            `yaml:"level"` // outside own groups
	Rules                 map[string]Level `yaml:"rules"`
	AllowExemptAnnotation bool             `yaml:"allowExemptAnnotation"`
	ExemptUsers           []string         `yaml:"exemptUsers"`
	Overrides             []CRDOverride    `yaml:"overrides"`
}

// CRDOverride gives the CRDs that it matches a level of their own.
type CRDOverride struct {
	Match  Match  `yaml:"match" jsonschema:"required"`
	Level  Level  `yaml:"level" jsonschema:"required"`
	Reason string `yaml:"reason"`
	// Expires is the start of the last day, in UTC, on which the override counts. Zero is never.
	Expires time.Time `yaml:"expires"`
}

// WakeRule redeploys the counterparts of an object that comes, changes or goes.
type WakeRule struct {
	When     string `yaml:"when" jsonschema:"required,minLength=1"`     // <plural>.<group>
	Redeploy string `yaml:"redeploy" jsonschema:"required,minLength=1"` // <plural>.<group>
	// By is "name" for the counterpart of the same name, or the dotted path of the counterpart's
	// field that holds the name of the When object.
	By string `yaml:"by" jsonschema:"required,minLength=1"`
}

// Match is a list of globs over <plural>.<group>. A * also matches dots.
type Match []string

// Default returns the configuration that holds without a file.
func Default() *Config {
	return &Config{APIVersion: APIVersion, Kind: Kind, CRDs: CRDs{Level: Deny, AllowExemptAnnotation: true}}
}

// StandIn returns the configuration for a command that cannot know the webhook's. It takes no group for an own one.
func StandIn() *Config {
	c := Default()
	c.OwnGroups, c.standIn = []string{}, true
	return c
}

// IsStandIn reports whether c is from StandIn, and so cannot say which kinds the webhook stamps.
func (c *Config) IsStandIn() bool { return c.standIn }

// End returns the first instant at which the override no longer counts, if there is one.
func (o CRDOverride) End() (time.Time, bool) {
	return o.Expires.AddDate(0, 0, 1), !o.Expires.IsZero()
}
