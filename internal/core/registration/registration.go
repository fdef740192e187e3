// Package registration works out the rules of genstamp's own webhooks, for the chart's
// `registration: dynamic`. It goes by an annotation that Helm writes and by the installed CRDs, and
// by nothing in the replica, so that two replicas and two releases come to the same rules.
package registration

import (
	"slices"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/glob"
)

// Key is the annotation of a webhook configuration that asks the replicas to write its rules.
const Key = "genstamp.io/rules"

// Rules are those of one webhook.
type Rules = []admissionv1.RuleWithOperations

// Request is the value of Key. Its JSON is a stored format.
type Request struct {
	Rules      Rules    `json:"rules"`
	SkipGroups []string `json:"skipGroups"` // each a group or *.suffix
}

// Parse reads the value of Key. A field from a later release is an error, as that release's
// replicas would come to other rules.
func Parse(value string) (r Request, err error) {
	err = json.Unmarshal([]byte(value), &r, json.RejectUnknownMembers(true))
	return r, err
}

// Expand returns the rules as the API server will store them. The group "*" becomes the groups of
// the installed CRDs, skipped groups are left out, and so is a rule that has no group left.
func (r Request) Expand(crdGroups []string) (rules Rules) {
	for _, rule := range r.Rules {
		groups := slices.Clone(rule.APIGroups)
		if slices.Contains(groups, "*") {
			groups = slices.DeleteFunc(slices.Clone(crdGroups), func(group string) bool { return !stamp.IsCustom(group) })
			slices.Sort(groups)
		}
		rule.APIGroups = slices.DeleteFunc(slices.Compact(groups), func(group string) bool { return glob.Any(r.SkipGroups, group) })
		if rule.Scope == nil {
			rule.Scope = new(admissionv1.AllScopes)
		}
		if len(rule.APIGroups) > 0 {
			rules = append(rules, rule)
		}
	}
	return rules
}

// CRDGroupsIn undoes Expand: it returns the groups that stored rules hold for the sake of a CRD,
// and not because the request names them.
func (r Request) CRDGroupsIn(stored Rules) []string {
	groups := groupsOf(stored)
	for _, named := range groupsOf(r.Expand(nil)) {
		if i := slices.Index(groups, named); i >= 0 {
			groups = slices.Delete(groups, i, i+1)
		}
	}
	return slices.DeleteFunc(groups, func(group string) bool { return group == "*" })
}

func groupsOf(rules Rules) (groups []string) {
	for _, rule := range rules {
		groups = append(groups, rule.APIGroups...)
	}
	return groups
}
