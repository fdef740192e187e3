package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/pkg/config"
)

type baselineFile struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	CRDs       struct {
		Overrides []baselineOverride `yaml:"overrides"`
	} `yaml:"crds"`
}

type baselineOverride struct {
	Match   []string     `yaml:"match"`
	Level   config.Level `yaml:"level"`
	Reason  string       `yaml:"reason,omitempty"`
	Expires string       `yaml:"expires,omitempty"`
}

// Baseline writes a configuration file whose overrides admit the report's CRDs to an empty cluster.
// It names each CRD, so that a new one in the same group is still judged. The existing overrides
// come last, since the first match wins.
func Baseline(w io.Writer, r Report, existing []config.CRDOverride) error {
	groups := map[string][]string{}
	var invalid []error
	for _, crd := range r.CRDs {
		switch {
		// An exempt annotation may have been added by hand, and then a rebuilt cluster lacks it.
		case !crd.has(crdpolicy.Denied) && !crd.has(crdpolicy.Exempted):
		case len(validation.IsDNS1123Subdomain(crd.Name)) > 0: // It could read as a glob.
			invalid = append(invalid, fmt.Errorf("%s: %.80q is not the name of a CRD, so no override can match it", crd.File, crd.Name))
		default:
			groups[crd.group()] = append(groups[crd.group()], crd.Name)
		}
	}
	file := baselineFile{APIVersion: config.APIVersion, Kind: config.Kind}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		names := slices.Compact(slices.Sorted(slices.Values(groups[group])))
		file.CRDs.Overrides = append(file.CRDs.Overrides, baselineOverride{Match: names, Level: config.Warn, Reason: "in the baseline"})
	}
	for _, override := range existing {
		kept := baselineOverride{Match: override.Match, Level: override.Level, Reason: override.Reason}
		if !override.Expires.IsZero() {
			kept.Expires = override.Expires.Format(time.DateOnly)
		}
		file.CRDs.Overrides = append(file.CRDs.Overrides, kept)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(append(invalid, encoder.Encode(file), encoder.Close())...)
}
