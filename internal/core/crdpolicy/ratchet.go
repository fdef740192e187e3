package crdpolicy

import (
	"slices"

	"genstamp.io/genstamp/internal/core/object"
)

// ratchetAdmits reports whether an update is admitted despite a finding at deny level. Most published
// CRDs break a rule, and installing genstamp must not block their upgrades.
func (l levels) ratchetAdmits(old *object.CRD, finding Violation) bool {
	// A version is compared with its old self. One that was not served is compared with the storage version.
	oldSelf := find(old, func(v object.Version) bool { return v.Name == finding.Version })
	before := oldSelf
	if oldSelf == nil || !oldSelf.Served {
		before = find(old, func(v object.Version) bool { return v.Storage })
	}
	deniedRule := func(f Violation) bool { return l.of(f.Rule) == Deny }
	sameRule := func(f Violation) bool { return f.Rule == finding.Rule }
	return breaks(before, deniedRule) && (!finding.Rule.WorseThanRest || breaks(oldSelf, sameRule) || breaks(before, sameRule))
}

func find(crd *object.CRD, wanted func(object.Version) bool) *object.Version {
	if i := slices.IndexFunc(crd.Versions, wanted); i >= 0 {
		return &crd.Versions[i]
	}
	return nil
}

func breaks(version *object.Version, rule func(Violation) bool) bool {
	return version != nil && slices.ContainsFunc(Check(*version), rule)
}
