package handlers

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/lru"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

// stamper patches correlation IDs into writes. It never denies one.
type stamper struct {
	config      *config.Config
	requestKeys []string
	cluster     Cluster
	fights      *fights
	kinds       *lru.Cache // stamp.Settings by <plural>.<group>, as trying every glob is slow
	log         *zap.Logger
	metrics     *metrics
}

func (s *stamper) answer(body []byte) (response, error) {
	req, err := readReview(body, stamp.Read)
	if err != nil {
		return response{}, err
	}
	answer, err := s.stamp(req)
	if err != nil {
		s.metrics.errors.WithLabelValues(stampWebhook, string(reasonInternal)).Inc()
		s.log.Error("allowed a write unstamped", zap.String("resource", req.qualifiedResource()),
			zap.String("namespace", req.namespace), zap.String("user", req.user), zap.Error(err))
		return req.allow(), nil
	}
	return answer, nil
}

func (s *stamper) stamp(req *request[stamp.Object]) (answer response, err error) {
	defer recoverInto(&err)
	answer = req.allow()
	if !req.writesObject() || s.config.Stamp.Skips(req.user) {
		return answer, nil
	}
	write, err := s.describe(req)
	if err != nil {
		return answer, err
	}
	decision := stamp.Decide(write, uuid.NewString)
	answer.Warnings = decision.Warnings
	s.reportTrouble(req, decision)
	if decision.Withdrawn != "" && !req.dryRun {
		s.fights.noteWithdrawal(decision.Withdrawn)
	}
	if s.fights.yields(fightOver{req.qualifiedResource(), req.namespace, write.Object.Name, decision.Round}, req.dryRun) {
		decision.Patch = decision.YieldingPatch
		answer.Warnings = append(answer.Warnings, "genstamp: holding back, as the same write keeps coming for this object")
		if !req.dryRun {
			s.metrics.yields.WithLabelValues(string(decision.Round.Fight)).Inc()
			s.log.Warn("yielded", append(identify(req), zap.String("fight", string(decision.Round.Fight)))...)
		}
	}
	if len(decision.Patch) == 0 {
		return answer, nil
	}

	if answer.Patch, err = json.Marshal(decision.Patch, jsontext.AllowInvalidUTF8(true)); err != nil {
		return answer, err
	}
	answer.PatchType = "JSONPatch"
	s.metrics.stamps.WithLabelValues(string(decision.Cause), dryRunLabel(req.dryRun)).Inc()
	if decision.Cause.IssuesID() {
		// Only the pass that issues the ID annotates: the API server logs an error if a second
		// pass gives an audit annotation another value.
		answer.AuditAnnotations = auditAnnotations{CorrelationID: decision.ID, Cause: string(decision.Cause)}
		s.log.Info("stamped", append(identify(req),
			zap.String("correlationID", decision.ID), zap.String("cause", string(decision.Cause)), zap.Bool("dryRun", req.dryRun))...)
	}
	return answer, nil
}

// describe gathers all that the decision depends on.
func (s *stamper) describe(req *request[stamp.Object]) (w stamp.Write, err error) {
	object, old, err := req.objects()
	if err != nil {
		return w, err
	}
	resource := req.qualifiedResource()
	settings := s.settingsOf(resource)
	return stamp.Write{
		Object:       object,
		Old:          old,
		User:         req.user,
		DryRun:       req.dryRun,
		ByRedeployer: s.config.Stamp.IsRedeployer(req.user, req.fieldManager),
		ByGenstamp:   req.fieldManager == stamp.FieldManager,
		Treatment:    settings.TreatmentOf(object),
		MayBeCopied:  settings.Treatment == stamp.LeftAsSent && stamp.IsCustom(req.group),
		RequestKeys:  s.requestKeys,
		CopyTo:       settings.CopyTo,
		History:      s.config.Stamp.History,
		Bump:         settings.GenerationBump && stamp.IsCustom(req.group),

		AnnotationsRaiseGeneration: resource == "deployments.apps",
		StrictWebhook: func() string {
			if s.config.Stamp.VouchesForBump(resource) {
				return ""
			}
			return s.cluster.StrictWebhook(req.group, req.resource, req.kind)
		},
	}, nil
}

func (s *stamper) settingsOf(resource string) stamp.Settings {
	if settings, known := s.kinds.Get(resource); known {
		return settings.(stamp.Settings)
	}
	settings := s.config.StampSettingsOf(resource)
	if len(resource) <= validation.DNS1123SubdomainMaxLength {
		s.kinds.Add(resource, settings)
	}
	return settings
}

// reportTrouble counts and logs what the client is warned of, since controllers seldom show warnings.
func (s *stamper) reportTrouble(req *request[stamp.Object], decision stamp.Decision) {
	if decision.NoRoom != "" {
		s.metrics.errors.WithLabelValues(stampWebhook, string(decision.NoRoom)).Inc()
	}
	if decision.WithheldFor != "" {
		s.metrics.withheld.WithLabelValues(dryRunLabel(req.dryRun)).Inc()
		s.log.Info("withheld a bump", append(identify(req), zap.String("webhook", decision.WithheldFor), zap.Bool("dryRun", req.dryRun))...)
	}
	if owner := decision.CopiedBy; owner != nil && !req.dryRun {
		s.metrics.countCopiedID(*owner)
		s.log.Warn("an owner copied the ID into a pod template", append(identify(req), zap.Stringer("ownerKind", owner))...)
	}
}

// identify returns the log fields of a write, with room for a few more.
func identify(req *request[stamp.Object]) []zap.Field {
	return append(make([]zap.Field, 0, 7), zap.String("resource", req.qualifiedResource()), zap.String("namespace", req.namespace),
		zap.String("name", cmp.Or(req.object.Name, req.object.GenerateName)), zap.String("user", req.user))
}
