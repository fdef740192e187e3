// Package settings joins the configuration file to the pure decisions, which know nothing of it.
package settings

import (
	"time"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/pkg/config"
)

// Policy returns what the configuration says about one CRD at this time.
func Policy(cfg *config.Config, crd string, now time.Time) crdpolicy.Policy {
	crds := cfg.CRDs
	policy := crdpolicy.Policy{
		Level: crdpolicy.Level(cfg.LevelOfGroup(crd)), Rules: make(map[crdpolicy.RuleID]crdpolicy.Level, len(crds.Rules)),
		AllowExemptAnnotation: crds.AllowExemptAnnotation, ExemptUsers: crds.ExemptUsers,
	}
	for id, level := range crds.Rules {
		policy.Rules[crdpolicy.RuleID(id)] = crdpolicy.Level(level)
	}
	if level, override := cfg.LevelOf(crd, now); override != nil {
		policy.Override = &crdpolicy.Override{Level: crdpolicy.Level(level), Reason: override.Reason}
	}
	return policy
}
