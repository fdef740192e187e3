package handlers

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/process/settings"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

const crdResource = "customresourcedefinitions.apiextensions.k8s.io"

// validator admits or denies CRDs.
type validator struct {
	config  *config.Config
	cluster Cluster
	log     *zap.Logger
	metrics *metrics
}

func (v *validator) answer(body []byte) (response, error) {
	req, err := readReview(body, object.ReadCRD)
	if err != nil {
		return response{}, err
	}
	answer := req.allow()
	if !req.writesObject() || req.resource != "" && req.qualifiedResource() != crdResource {
		return answer, nil
	}
	crd, old, err := req.objects()
	if err != nil {
		return response{}, fmt.Errorf("could not judge the CRD: %w", err)
	}

	result := crdpolicy.Judge(settings.Policy(v.config, crd.Name, time.Now()), crdpolicy.Write{CRD: crd, Old: old, User: req.user})
	if old == nil && result.Denied() && v.cluster.HasCRD(crd.Name) {
		// Helm creates each CRD and expects this answer for one that is installed. Admitting the write
		// would get it too, but would let the CRD in if it has just been deleted.
		answer.Allowed, answer.Status = false, alreadyExists(crdResource, crd.Name)
		v.metrics.decisions.WithLabelValues(noRule, existsOutcome, dryRunLabel(req.dryRun)).Inc()
		return answer, nil
	}
	answer.Warnings = result.Warnings()
	answer.AuditAnnotations.Findings = describe(result.Findings)
	if e := result.Exemption; e != nil {
		answer.AuditAnnotations.Exemption = string(e.Source) + ": " + safetext.Clip(e.Reason, 200)
	}
	if result.Denied() {
		answer.Allowed, answer.Status = false, forbidden(result.Denial())
		v.log.Info("denied a CRD", zap.String("resource", crdResource), zap.String("name", crd.Name),
			zap.String("user", req.user), zap.String("cause", answer.AuditAnnotations.Findings), zap.Bool("dryRun", req.dryRun))
	}
	v.count(result, dryRunLabel(req.dryRun))
	return answer, nil
}

func describe(findings []crdpolicy.Finding) string {
	parts := make([]string, len(findings))
	for i, f := range findings {
		parts[i] = fmt.Sprintf("%s %s %s", safetext.Line(f.Version), f.Rule.ID, f.Outcome)
	}
	return strings.Join(parts, ", ")
}

// count counts a rule once for each outcome, however many versions share it.
func (v *validator) count(result crdpolicy.Verdict, dryRun string) {
	if len(result.Findings) == 0 {
		v.metrics.decisions.WithLabelValues(noRule, allowedOutcome, dryRun).Inc()
	}
	for i, f := range result.Findings {
		same := func(earlier crdpolicy.Finding) bool { return earlier.Rule == f.Rule && earlier.Outcome == f.Outcome }
		if !slices.ContainsFunc(result.Findings[:i], same) {
			v.metrics.decisions.WithLabelValues(string(f.Rule.ID), string(f.Outcome), dryRun).Inc()
		}
	}
	if result.Exemption != nil {
		v.metrics.exemptions.WithLabelValues(string(result.Exemption.Source), dryRun).Inc()
	}
}
