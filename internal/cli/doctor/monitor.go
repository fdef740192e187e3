package doctor

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// groupsWorthMonitoring returns the groups in which stale status can be seen, and the own groups that have a CRD.
func groupsWorthMonitoring(c *cluster) []string {
	groups := []string{object.WorkloadGroup}
	for _, crd := range c.crds {
		if crd.Served && crd.Kind.IsCustom() && (crd.Kind.Declared || crd.Kind.DeclaredBelow || c.config.Owns(crd.Name)) {
			groups = append(groups, crd.Kind.Group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// unmonitoredGroups returns those that an installed monitor was not given. It may not read a group that came later.
func unmonitoredGroups(c *cluster) []string {
	monitored := c.values.Monitor.APIGroups
	if len(monitored) == 0 {
		return []string{}
	}
	return slices.DeleteFunc(groupsWorthMonitoring(c), func(group string) bool { return slices.Contains(monitored, group) })
}

// monitorGroups returns the value monitor.apiGroups, which must cover the wake rules.
// An installed monitor keeps its groups, since each is a right that somebody chose to grant.
func monitorGroups(c *cluster) []string {
	groups := slices.Clone(c.values.Monitor.APIGroups)
	if len(groups) == 0 {
		groups = groupsWorthMonitoring(c)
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
