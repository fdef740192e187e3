package kube

import (
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/registration"
	"genstamp.io/genstamp/pkg/config"
)

// inferFacts serves the charts 0.1 and 0.2, which publish none. It works back from what they installed.
func (c *Client) inferFacts(ctx context.Context, installed *Installation, configText string) (Facts, error) {
	facts := inferFromWebhooks(installed)
	facts.AddedStampOverrides = countFirstChartOverrides(configText)

	webhookRules, webhookErr := c.clusterRole(ctx, installed.Name)
	facts.CanRegister = slices.ContainsFunc(webhookRules, coversCRDs)

	monitorRules, monitorErr := c.clusterRole(ctx, installed.Name+"-monitor")
	for _, rule := range monitorRules {
		if slices.Contains(rule.Verbs, "watch") && !coversCRDs(rule) {
			facts.Monitor.APIGroups = append(facts.Monitor.APIGroups, rule.APIGroups...)
		}
	}
	return facts, errors.Join(webhookErr, monitorErr)
}

func inferFromWebhooks(installed *Installation) Facts {
	facts := DefaultFacts()
	if installed.CRDs != nil {
		facts.Bypass = groupsIn(installed.CRDs.Named(CRDWebhook), "not-bypassed")
	}
	if installed.Stamp == nil {
		return facts
	}
	// Dynamic rules no longer show which groups came from a wildcard, but the request for them does.
	request, err := registration.Parse(installed.Stamp.Annotations[registration.Key])
	if err != nil {
		webhook := installed.Stamp.Named(StampWebhook)
		request = registration.Request{Rules: webhook.Rules, SkipGroups: groupsIn(webhook, "not-skipped-group")}
	}
	facts.StampRules, facts.SkipGroups = nil, request.SkipGroups
	for _, rule := range request.Rules {
		facts.StampRules = append(facts.StampRules, admissionv1.Rule{APIGroups: rule.APIGroups, Resources: rule.Resources})
	}
	return facts
}

var celString = regexp.MustCompile(`"([^"]+)"`)

// groupsIn reads back the groups and *.suffixes from which the chart made a match condition.
func groupsIn(webhook admissionv1.ValidatingWebhook, condition string) (groups []string) {
	for _, c := range webhook.MatchConditions {
		if c.Name != condition {
			continue
		}
		for _, match := range celString.FindAllStringSubmatch(c.Expression, -1) {
			if strings.HasPrefix(match[1], ".") {
				match[1] = "*" + match[1]
			}
			groups = append(groups, match[1])
		}
	}
	return groups
}

// clusterRole returns no rules for a role that does not exist.
func (c *Client) clusterRole(ctx context.Context, name string) ([]rbacv1.PolicyRule, error) {
	kind := object.Kind{Group: rbacv1.GroupName, Version: "v1", Plural: "clusterroles"}
	role, err := Get(ctx, c, object.Ref{Kind: kind, Key: object.Key{Name: name}}, Decode[rbacv1.ClusterRole])
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return role.Rules, err
}

func coversCRDs(rule rbacv1.PolicyRule) bool {
	return slices.Contains(rule.Resources, object.CRDs.Plural)
}

// countFirstChartOverrides recognises the overrides that the chart 0.1 put after the user's own.
func countFirstChartOverrides(configText string) int {
	added := []config.StampOverride{
		{Match: config.Match{"*.knative.dev", "*.tekton.dev"}, GenerationBump: new(false)},
		{Match: config.Match{"*.opentelemetry.io"}, Enabled: new(false)},
	}
	cfg, err := config.ParseLenient([]byte(configText))
	if err != nil {
		return 0
	}
	last := cfg.Stamp.Overrides[max(0, len(cfg.Stamp.Overrides)-len(added)):]
	if !reflect.DeepEqual(last, added) {
		return 0
	}
	return len(added)
}
