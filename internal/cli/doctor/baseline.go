package doctor

import (
	"maps"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/process/settings"
	"genstamp.io/genstamp/internal/text/glob"
	"genstamp.io/genstamp/pkg/config"
)

// minCRDsForGlob is the least number of CRDs for which a shorter baseline is worth admitting the group's future ones.
const minCRDsForGlob = 3

// baseline returns the matches under which the installed CRDs that cfg would deny can be installed in an empty cluster.
func baseline(crds []object.CRD, cfg config.Config, bypass []string, now time.Time) (matches []string) {
	cfg.CRDs.AllowExemptAnnotation = false // One that was added by hand is missing from a rebuilt cluster.

	// A glob would also admit the CRDs that the user's own teams write later.
	isEveryGroup := func(group string) bool { return group == config.EveryGroup }
	named := cfg.WithOwnGroups(slices.DeleteFunc(slices.Clone(cfg.OwnGroups), isEveryGroup))

	failing := map[string][]string{} // by group
	var keepLevel []string           // those whose level a glob must not change
	for _, d := range crds {
		if glob.Any(bypass, d.Kind.Group) {
			continue
		}
		p := settings.Policy(&cfg, d.Name, now)
		denied := crdpolicy.Judge(p, crdpolicy.Write{CRD: &d}).Denied()
		if denied {
			failing[d.Kind.Group] = append(failing[d.Kind.Group], d.Name)
		}
		if !denied || p.Override != nil || named.Owns(d.Name) {
			keepLevel = append(keepLevel, d.Name)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(failing)) {
		names, whole := failing[group], "*."+group
		if len(names) >= minCRDsForGlob && !slices.ContainsFunc(keepLevel, func(name string) bool { return glob.Match(whole, name) }) {
			names = []string{whole}
		}
		matches = append(matches, slices.Sorted(slices.Values(names))...)
	}
	return matches
}
