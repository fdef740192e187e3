package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/pkg/config"
)

// values are the chart's values that doctor has a view on. An empty list is left out, as it would erase the user's own.
type values struct {
	OwnGroups *[]string     `yaml:"ownGroups,omitempty,flow"` // an empty list is an answer too
	Config    configValues  `yaml:"config"`
	Monitor   monitorValues `yaml:"monitor"`
}

type configValues struct {
	CRDs  crdValues   `yaml:"crds"`
	Stamp stampValues `yaml:"stamp"`
}

type crdValues struct {
	Level     config.Level  `yaml:"level"`
	Overrides []crdOverride `yaml:"overrides,omitempty"`
}

type crdOverride struct {
	Match   []string     `yaml:"match"`
	Level   config.Level `yaml:"level"`
	Reason  string       `yaml:"reason,omitempty"`
	Expires string       `yaml:"expires,omitempty"`
}

type stampValues struct {
	History   int             `yaml:"history"`
	Overrides []stampOverride `yaml:"overrides,omitempty"`
}

type stampOverride struct {
	Match          []string  `yaml:"match"`
	Enabled        *bool     `yaml:"enabled,omitempty"`
	GenerationBump *bool     `yaml:"generationBump,omitempty"`
	CopyTo         *[]string `yaml:"copyTo,omitempty"` // an empty list cancels a later override's
}

type monitorValues struct {
	APIGroups []string `yaml:"apiGroups"`
}

// chartHistory is the chart's default for stamp.history.
const chartHistory = 5

const valuesHeader = "# From `genstamp doctor`. Helm replaces lists, so these also hold the overrides that are installed, or those of --config.\n"

func (r *report) writeValues(w io.Writer) error {
	c := r.cluster
	if c.settingsErr != nil {
		return fmt.Errorf("values would replace installed settings that cannot be read: %w", c.settingsErr)
	}
	fmt.Fprint(w, valuesHeader)
	if r.incomplete() {
		fmt.Fprintln(w, "# Part of the cluster could not be read or tried. `genstamp doctor` says which.")
	}
	cfg := c.config.WithOwnGroups(c.config.OwnGroups) // The chart always has the key.
	v := values{
		Config: configValues{
			CRDs: crdValues{Level: cfg.CRDs.Level, Overrides: crdOverrides(c, cfg, time.Now())},
			Stamp: stampValues{
				History:   history(r.Findings, c),
				Overrides: stampOverrides(r.Findings, c.config.Stamp.Overrides),
			},
		},
		Monitor: monitorValues{APIGroups: monitorGroups(c)},
	}
	if c.groupsNamed {
		v.OwnGroups = &cfg.OwnGroups
	} else {
		fmt.Fprintln(w, "# The chart also needs ownGroups. Pass them as --own-groups, so that they are examined too.")
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(v), encoder.Close())
}

// history keeps a length that the user chose, unless a policy refuses the annotation.
func history(findings []finding, c *cluster) int {
	switch {
	case slices.ContainsFunc(findings, func(f finding) bool { return f.remedy == noHistory }):
		return 0
	case c.installed != nil:
		return c.config.Stamp.History
	default:
		return cmp.Or(c.config.Stamp.History, chartHistory)
	}
}

// crdOverrides puts the baseline first, since the first match wins.
func crdOverrides(c *cluster, cfg *config.Config, now time.Time) (overrides []crdOverride) {
	match := baseline(c.crds, *cfg, c.values.Bypass, now)
	if len(match) > 0 {
		overrides = append(overrides, crdOverride{Match: match, Level: config.Warn, Reason: "in the baseline"})
	}
	for _, o := range c.config.CRDs.Overrides {
		kept := crdOverride{Match: o.Match, Level: o.Level, Reason: o.Reason}
		if !o.Expires.IsZero() {
			kept.Expires = o.Expires.Format(time.DateOnly)
		}
		overrides = append(overrides, kept)
	}
	return overrides
}

var remedies = []struct {
	remedy   remedy
	override stampOverride
}{
	{stopStamping, stampOverride{Enabled: new(false)}},
	{stopBumping, stampOverride{GenerationBump: new(false)}},
	{allowBumping, stampOverride{GenerationBump: new(true)}},
}

// stampOverrides puts the remedies first, since the first override that has a setting wins.
func stampOverrides(findings []finding, existing []config.StampOverride) (overrides []stampOverride) {
	for _, r := range remedies {
		override := r.override
		for _, f := range findings {
			if f.remedy == r.remedy && !slices.Contains(override.Match, f.Resource) {
				override.Match = append(override.Match, f.Resource)
			}
		}
		if len(override.Match) > 0 {
			overrides = append(overrides, override)
		}
	}
	for _, o := range existing {
		kept := stampOverride{Match: o.Match, Enabled: o.Enabled, GenerationBump: o.GenerationBump}
		if o.CopyTo != nil {
			kept.CopyTo = &o.CopyTo
		}
		overrides = append(overrides, kept)
	}
	return overrides
}
