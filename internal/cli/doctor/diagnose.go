package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/glob"
	"genstamp.io/genstamp/pkg/config"
)

// check names what a finding is about.
type check string

const (
	copiesAnnotations check = "copies-annotations"
	refusesStamp      check = "refuses-stamp"
	refusesBump       check = "refuses-bump"
	bumpWithheld      check = "bump-withheld"
	webhookSilent     check = "webhook-silent"
)

// remedy is the override that acts on a finding.
type remedy string

const (
	stopStamping remedy = "enabled: false"
	stopBumping  remedy = "generationBump: false"
	allowBumping remedy = "generationBump: true"
	noHistory    remedy = "history: 0"
)

type finding struct {
	Group       string `json:"group"`
	Kind        string `json:"kind"`
	Resource    string `json:"resource"` // <plural>.<group>
	Check       check  `json:"check"`
	Message     string `json:"message"`
	NeedsAction bool   `json:"needsAction"`

	remedy remedy // empty if values cannot help, or need not
}

// diagnose turns the evidence into a report.
func diagnose(c *cluster, kinds []*kindEvidence, answers webhookAnswers) *report {
	r := &report{Findings: silentWebhookFindings(answers), Webhooks: answers, UnstampedNamespaces: []string{}, cluster: c}
	var objects []*summary
	for _, k := range kinds {
		objects = append(objects, k.objects...)
	}
	copies, gaps := traceCopies(objects), c.gaps
	for _, k := range kinds {
		d := diagnosis{kindEvidence: k, cluster: c, settings: c.config.Stamp.SettingsOf(k.Resource())}
		if k.listErr != nil {
			d.gaps = append(d.gaps, readGap(k.Resource(), k.listErr))
		}
		if k.inScope {
			r.kinds++
			if copying, ownsWorkloads := copies[k.Resource()]; ownsWorkloads {
				d.judgeCopying(copying)
			}
			d.judgeStamp()
			d.judgeBump(answers.Stamp)
		}
		r.Findings, gaps = append(r.Findings, d.findings...), append(gaps, d.gaps...)
	}
	slices.SortStableFunc(r.Findings, func(a, b finding) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)) })
	r.Unchecked = groupByReason(gaps)
	if c.hasStampWebhook() {
		_, unstamped := c.splitNamespaces()
		r.UnstampedNamespaces = append(r.UnstampedNamespaces, unstamped...)
	}
	return r
}

func silentWebhookFindings(answers webhookAnswers) []finding {
	const advice = " Look at genstamp's pods, and at whether the API server can reach them."
	findings := []finding{}
	if answers.CRDs == silent {
		findings = append(findings, finding{Group: object.CRDs.Group, Kind: object.CRDs.Kind, Resource: object.CRDs.Resource(), Check: webhookSilent, NeedsAction: true,
			Message: kube.CRDWebhook + " did not answer a dry run, so CRDs are refused or go unchecked." + advice})
	}
	if answers.Stamp == silent {
		findings = append(findings, finding{Check: webhookSilent, NeedsAction: true,
			Message: kube.StampWebhook + " did not answer a dry run, so writes go unstamped." + advice})
	}
	return findings
}

// diagnosis collects what there is to say about one kind.
type diagnosis struct {
	*kindEvidence
	cluster  *cluster
	settings config.StampSettings
	findings []finding
	gaps     []gap
}

// add records a finding. With a remedy, it needs action.
func (d *diagnosis) add(c check, r remedy, message string) *finding {
	if r != "" {
		message += fmt.Sprintf(" The values set %s.", r)
	}
	d.findings = append(d.findings, finding{Group: d.Group, Kind: d.Kind.Kind, Resource: d.Resource(), Check: c, Message: message, NeedsAction: r != "", remedy: r})
	return &d.findings[len(d.findings)-1]
}

func (d *diagnosis) note(r reason) { d.gaps = append(d.gaps, gap{reason: r, subject: d.Resource()}) }

// isUnstamped trusts a dry run over the settings: an older webhook has no catalogue.
func (d *diagnosis) isUnstamped() bool { return !d.settings.Enabled && !d.stamped }

// chosenByUser reports whether one of the user's overrides says whether the kind is stamped.
func (d *diagnosis) chosenByUser() bool {
	return slices.ContainsFunc(d.cluster.config.Stamp.Overrides, func(o config.StampOverride) bool {
		return o.Enabled != nil && glob.Any(o.Match, d.Resource())
	})
}

func (d *diagnosis) whyUnstamped() string {
	if fact := catalogue.HoldsNoKey.OfKind(d.Resource()); fact != nil && !d.chosenByUser() {
		return fmt.Sprintf(" The catalogue knows %s, so this kind is not stamped.", fact.Project)
	}
	return " Your configuration leaves this kind unstamped."
}

func (d *diagnosis) judgeCopying(c copying) {
	if c.example == nil {
		if !c.traceable && d.settings.Enabled && catalogue.KeepsAnnotations.OfKind(d.Resource()) == nil {
			d.note(nothingToTrace)
		}
		return
	}
	evidence := fmt.Sprintf("The pod template of %s holds %s, an annotation of its owner %s.", c.example.workload.Ref, c.example.key, c.example.owner.Ref)
	switch {
	case d.isUnstamped():
		d.add(copiesAnnotations, "", evidence+d.whyUnstamped())
	case c.example.selective:
		d.add(copiesAnnotations, "", evidence+" The owner's stamp is not copied.")
	case d.settings.Enabled && d.chosenByUser():
		d.add(copiesAnnotations, "", evidence+" Your configuration asks for the stamp all the same.")
	default:
		d.add(copiesAnnotations, stopStamping, evidence+" Each new ID would restart pods.")
	}
}

func (d *diagnosis) judgeStamp() {
	if d.stampDenial == nil {
		switch {
		case d.historyDenial != nil && d.settings.Enabled:
			evidence := fmt.Sprintf("A write to %s is denied for %s alone: %v.", d.historyDenial.sample.Ref, stamp.HistoryKey, d.historyDenial.err)
			// A first install turns the history on unless it is told otherwise.
			d.add(refusesStamp, noHistory, evidence).NeedsAction = d.cluster.config.Stamp.History > 0 || d.cluster.installed == nil
		case d.lastErr != nil && d.bumpDenial == nil:
			d.gaps = append(d.gaps, tryGap(d.Resource(), d.lastErr))
		case d.tried == 0 && d.listErr == nil && d.settings.Enabled:
			d.note(noObject)
		}
		return
	}
	evidence := fmt.Sprintf("A write to %s is denied for genstamp's annotations: %v.", d.stampDenial.sample.Ref, d.stampDenial.err)
	if d.locked {
		evidence += " The object already holds some, so every write to it is denied until they are allowed, or removed while the kind is not stamped."
	}
	if d.isUnstamped() {
		d.add(refusesStamp, "", evidence+d.whyUnstamped()).NeedsAction = d.locked
	} else {
		d.add(refusesStamp, stopStamping, evidence+" Allow "+stamp.KeyPrefix+"* there if you can.")
	}
}

func (d *diagnosis) judgeBump(webhook answer) {
	if d.bumpDenial != nil {
		d.add(refusesBump, stopBumping, fmt.Sprintf("A redeploy of %s is denied for the generation bump: %v.", d.bumpDenial.sample.Ref, d.bumpDenial.err))
		return
	}
	if !d.IsCustom() || !d.settings.Enabled || !d.settings.GenerationBump || d.cluster.config.Stamp.VouchesForBump(d.Resource()) {
		return
	}
	strictWebhook, asked := d.strictWebhook()
	switch {
	case strictWebhook == "":
	case webhook == notInstalled || webhook == silent:
		d.note(bumpNeedsInstall)
	case len(d.bumped) == 0:
	case asked:
		d.add(bumpWithheld, allowBumping, fmt.Sprintf("The bump guard withholds the generation bump from pipelines' writes because of the webhook %s, "+
			"but a dry-run redeploy of %s passed.", strictWebhook, d.bumped[0].Ref))
	default:
		d.add(bumpWithheld, "", fmt.Sprintf("The bump guard withholds the generation bump from pipelines' writes because of the webhook %s. "+
			"Its selectors, match conditions or versions may have kept the dry runs from it, so it is not known to accept the bump. "+
			"If you know that it does, set %s for this kind.", strictWebhook, allowBumping))
	}
}

// strictWebhook names a webhook for which the guard withholds the bump, and says whether every such webhook saw one pass.
func (d *diagnosis) strictWebhook() (name string, asked bool) {
	target := stamp.Target{Group: d.Group, Resource: d.Plural, Kind: d.Kind.Kind}
	for _, webhook := range d.cluster.webhooks {
		strict := stamp.FirstStrict(webhook.rules, target)
		if strict != "" && (webhook.conditional || !slices.ContainsFunc(d.bumped, webhook.match)) {
			return strict, false
		}
		name = cmp.Or(name, strict)
	}
	return name, true
}
