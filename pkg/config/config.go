// Package config reads the one configuration file of the webhook, the CLI and the monitor.
// docs/reference/configuration.md describes its keys.
package config

import (
	"time"

	"genstamp.io/genstamp/internal/text/glob"
)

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
	APIVersion string     `yaml:"apiVersion"`
	Kind       string     `yaml:"kind"`
	CRDs       CRDs       `yaml:"crds"`
	Stamp      Stamp      `yaml:"stamp"`
	Status     Status     `yaml:"status"`
	Wake       []WakeRule `yaml:"wake"`
}

// CRDs sets how strictly CRDs are judged.
type CRDs struct {
	Level                 Level            `yaml:"level"`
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

// End returns the first instant at which the override no longer counts, if there is one.
func (o CRDOverride) End() (time.Time, bool) {
	return o.Expires.AddDate(0, 0, 1), !o.Expires.IsZero()
}

// LevelOf returns a CRD's level, and the override that sets it, if one does.
func (c CRDs) LevelOf(crd string, now time.Time) (Level, *CRDOverride) {
	for i, override := range c.Overrides {
		if end, ends := override.End(); ends && !now.Before(end) {
			continue
		}
		if glob.Any(override.Match, crd) {
			return override.Level, &c.Overrides[i]
		}
	}
	return c.Level, nil
}

// Enforces reports whether a <plural>.<group> is at level deny. Config.CountsFaults builds on it.
func (c CRDs) Enforces(resource string, now time.Time) bool {
	level, _ := c.LevelOf(resource, now)
	return level == Deny
}
