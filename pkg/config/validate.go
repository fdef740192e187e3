package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/glob"
	"genstamp.io/genstamp/internal/text/safetext"
)

// problems collects everything that is wrong, so that one run shows it all.
type problems []error

func (p *problems) addf(key, format string, args ...any) {
	*p = append(*p, errors.New(safetext.Line(key+": "+fmt.Sprintf(format, args...))))
}

func (c *Config) validate() error {
	var p problems
	if c.APIVersion != APIVersion {
		p.addf("apiVersion", "expected %s, found %q", APIVersion, c.APIVersion)
	}
	if c.Kind != Kind {
		p.addf("kind", "expected %s, found %q", Kind, c.Kind)
	}
	for i, group := range c.OwnGroups {
		if err := CheckOwnGroup(group); err != nil {
			p.addf(fmt.Sprintf("ownGroups[%d]", i), "%v", err)
		}
	}
	c.CRDs.validate(&p)
	c.Stamp.validate(&p)
	c.Status.validate(&p)
	validateWake(c.Wake, &p)
	return errors.Join(p...)
}

func isRule(id string) bool { return crdpolicy.Lookup(crdpolicy.RuleID(id)) != nil }

func (c CRDs) validate(p *problems) {
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		if !isRule(id) {
			p.addf("crds.rules."+id, "unknown rule; the rules are %s", strings.Join(crdpolicy.IDs(), ", "))
		} else if c.Rules[id] == "" {
			p.addf("crds.rules."+id, "needs a level: deny, warn or off")
		}
	}
	for i, user := range c.ExemptUsers {
		if strings.TrimSpace(user) == "" {
			p.addf(fmt.Sprintf("crds.exemptUsers[%d]", i), "is blank")
		}
	}
	for i, override := range c.Overrides {
		key := fmt.Sprintf("crds.overrides[%d]", i)
		override.Match.validate(key+".match", p)
		if override.Level == "" {
			p.addf(key+".level", "is required: deny, warn or off")
		}
	}
}

var globCharacters = regexp.MustCompile(`^[a-z0-9.*?^\[\]-]+$`)

func (m Match) validate(key string, p *problems) {
	if len(m) == 0 {
		p.addf(key, "needs at least one glob over <plural>.<group>")
	}
	for i, pattern := range m {
		if !glob.Valid(pattern) || !globCharacters.MatchString(pattern) {
			p.addf(fmt.Sprintf("%s[%d]", key, i), "%q is not a lower-case glob over <plural>.<group>, such as *.example.com", pattern)
		}
	}
}

func (s Stamp) validate(p *problems) {
	for i, entry := range s.PlainManagers {
		if strings.TrimSpace(strings.TrimPrefix(entry, "!")) == "" {
			p.addf(fmt.Sprintf("stamp.plainManagers[%d]", i), "needs the name of a field manager, such as Terraform")
		}
	}
	for i, annotation := range s.RequestAnnotations {
		validateAnnotation(fmt.Sprintf("stamp.requestAnnotations[%d]", i), annotation, p)
	}
	for i, redeployer := range s.Redeployers {
		if strings.TrimSpace(redeployer.User) == "" {
			p.addf(fmt.Sprintf("stamp.redeployers[%d].user", i), "is required, as any client can claim a field manager")
		}
	}
	if s.History < 0 || s.History > stamp.MaxHistory {
		p.addf("stamp.history", "must be from 0 to %d, not %d", stamp.MaxHistory, s.History)
	}
	for i, entry := range s.SkipUsers {
		if pattern := strings.TrimPrefix(entry, "!"); strings.TrimSpace(pattern) == "" || !glob.Valid(pattern) {
			p.addf(fmt.Sprintf("stamp.skipUsers[%d]", i), "%q is not a glob over user names, such as system:serviceaccount:*:flagger", entry)
		}
	}
	for i, override := range s.Overrides {
		key := fmt.Sprintf("stamp.overrides[%d]", i)
		override.Match.validate(key+".match", p)
		for j, annotation := range override.CopyTo {
			key := fmt.Sprintf("%s.copyTo[%d]", key, j)
			validateAnnotation(key, annotation, p)
			if slices.Contains(s.RequestKeys(), annotation) {
				p.addf(key, "%s is also a request annotation, which the webhook never edits", annotation)
			}
			if slices.Index(override.CopyTo, annotation) < j {
				p.addf(key, "%s is listed twice", annotation)
			}
		}
	}
}

func validateAnnotation(key, annotation string, p *problems) {
	if causes := validation.IsQualifiedName(strings.ToLower(annotation)); len(causes) > 0 {
		p.addf(key, "%q is not an annotation key: %s", annotation, causes[0])
	}
	if annotation == stamp.IDKey || annotation == stamp.StampedForKey || annotation == stamp.HistoryKey {
		p.addf(key, "%s is written by the webhook itself", annotation)
	}
}

var fieldPath = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+$`)

func validateWake(rules []WakeRule, p *problems) {
	wakes := map[string][]string{}
	for i, rule := range rules {
		key := fmt.Sprintf("wake[%d]", i)
		validateResource(key+".when", rule.When, p)
		validateResource(key+".redeploy", rule.Redeploy, p)
		if rule.By != "name" && !fieldPath.MatchString(rule.By) {
			p.addf(key+".by", "expected name, or a field such as spec.connectionRef.name, found %q", rule.By)
		}
		if chain := wakeChain(wakes, rule.Redeploy, rule.When, map[string]bool{}); chain != nil && rule.When != "" {
			p.addf(key, "closes a cycle that would redeploy for ever: %s -> %s", rule.When, strings.Join(chain, " -> "))
		}
		if !slices.Contains(wakes[rule.When], rule.Redeploy) {
			wakes[rule.When] = append(wakes[rule.When], rule.Redeploy)
		}
	}
}

func validateResource(key, resource string, p *problems) {
	if !strings.Contains(resource, ".") || len(validation.IsDNS1123Subdomain(resource)) > 0 {
		p.addf(key, "expected <plural>.<group>, found %q", resource)
	}
}

// wakeChain returns the kinds through which from wakes to, both included, or nil if it does not.
func wakeChain(wakes map[string][]string, from, to string, seen map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	if seen[from] {
		return nil
	}
	seen[from] = true
	for _, next := range wakes[from] {
		if chain := wakeChain(wakes, next, to, seen); chain != nil {
			return append([]string{from}, chain...)
		}
	}
	return nil
}
