package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

// values are the chart's values that doctor has a view on. An empty list is left out, as it would erase the user's own.
type values struct {
	Registration string        `yaml:"registration,omitempty"`
	Config       configValues  `yaml:"config"`
	Monitor      monitorValues `yaml:"monitor"`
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
	registration := "dynamic"
	if !c.facts.CanRegister {
		registration = "" // Its pods would leave the rules empty until new ones are ready.
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(values{
		Registration: registration,
		Config: configValues{
			CRDs:  crdValues{Level: c.config.CRDs.Level, Overrides: crdOverrides(c, time.Now())},
			Stamp: stampValues{History: history(r.Findings, c.config.Stamp.History), Overrides: stampOverrides(r.Findings, c.config.Stamp.Overrides)},
		},
		Monitor: monitorValues{APIGroups: monitorGroups(c)},
	}), encoder.Close())
}

// history keeps a length that the user chose, unless a policy refuses the annotation.
func history(findings []finding, chosen int) int {
	if slices.ContainsFunc(findings, func(f finding) bool { return f.remedy == noHistory }) {
		return 0
	}
	return cmp.Or(chosen, 5)
}

// crdOverrides puts the baseline first, since the first match wins.
func crdOverrides(c *cluster, now time.Time) (overrides []crdOverride) {
	if match := baseline(c.crds, c.config.CRDs, c.facts.Bypass, now); len(match) > 0 {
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

// monitorGroups returns the groups in which stale status can be seen, and those of the wake rules.
// An installed monitor keeps its groups, since each is a right that somebody chose to grant.
func monitorGroups(c *cluster) []string {
	groups := slices.Clone(c.facts.Monitor.APIGroups)
	if len(groups) == 0 {
		groups = append(groups, object.WorkloadGroup)
		for _, d := range c.crds {
			if d.Served && d.Kind.IsCustom() && (d.Kind.Declared || d.Kind.DeclaredBelow) {
				groups = append(groups, d.Kind.Group)
			}
		}
	}
	for _, rule := range c.config.Wake {
		for _, resource := range []string{rule.When, rule.Redeploy} {
			_, group, _ := strings.Cut(resource, ".")
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
