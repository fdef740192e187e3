package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// check names what a finding is about.
type check string

const (
	copiesAnnotations  check = "copies-annotations"
	copiesDeploymentID check = "copies-deployment-id"
	refusesStamp       check = "refuses-stamp"
	refusesBump        check = "refuses-bump"
	bumpWithheld       check = "bump-withheld"
	webhookSilent      check = "webhook-silent"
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
	Group       string         `json:"group"`
	Kind        string         `json:"kind"`
	Resource    string         `json:"resource"` // <plural>.<group>
	Check       check          `json:"check"`
	Message     string         `json:"message"`
	NeedsAction bool           `json:"needsAction"`
	Locked      []lockedObject `json:"locked,omitempty"`

	remedy remedy // empty if values cannot help, or need not
}

// diagnose turns the evidence into a report.
func diagnose(c *cluster, kinds []*kindEvidence, answers webhookAnswers) *report {
	r := &report{Findings: silentWebhookFindings(answers), Webhooks: answers, UnstampedNamespaces: []string{}, UnmonitoredGroups: unmonitoredGroups(c), cluster: c}
	var objects []*summary
	for _, k := range kinds {
		objects = append(objects, k.objects...)
	}
	workloads := workloadsByOwner(objects)
	copies, gaps := traceCopies(workloads), c.gaps
	for _, k := range kinds {
		d := diagnosis{kindEvidence: k, cluster: c, workloads: workloads, settings: c.config.StampSettingsOf(k.Resource())}
		if k.listErr != nil {
			d.gaps = append(d.gaps, readGap(k.Resource(), k.listErr))
		}
		if k.inScope {
			r.kinds++
			d.judgeCopying(copies[k.Resource()])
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
	cluster   *cluster
	workloads map[*summary][]*summary
	settings  stamp.Settings
	findings  []finding
	gaps      []gap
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

func (d *diagnosis) stamps() bool { return d.settings.Treatment == stamp.Stamped }

func (d *diagnosis) judgeCopying(c copying) {
	switch {
	case c.deploymentID != nil && !d.stamps():
		advice := " Each new value restarts pods. Keep the annotation off this kind, as `genstamp tag` does; " +
			"taking it off restarts them once more."
		d.add(copiesDeploymentID, "", c.deploymentID.String()+advice).NeedsAction = true
	case !d.stamps(): // genstamp adds nothing that could be copied.
	case c.example != nil && !c.example.selective:
		d.addCopier(c.example.String(), " Each new ID would restart pods.")
	case d.mirror != nil:
		evidence := fmt.Sprintf("In a dry run, admission copied an annotation of %s into its own spec, at /spec%s.", d.mirror.sample.Ref, d.mirror.place)
		d.addCopier(evidence, " The stamp would change the spec, and may restart pods.")
	case c.example != nil:
		d.add(copiesAnnotations, "", c.example.String()+" The owner's stamp is not copied.")
	case c.ownsWorkloads && !c.traceable && catalogue.KeepsAnnotations.OfKind(d.Resource()) == nil:
		d.note(nothingToTrace)
	}
}

func (d *diagnosis) addCopier(evidence, harm string) {
	if d.cluster.config.Stamp.OverrideOf(d.Resource()).Enabled != nil {
		d.add(copiesAnnotations, "", evidence+" Your configuration asks for the stamp all the same.")
	} else {
		d.add(copiesAnnotations, stopStamping, evidence+harm)
	}
}

func (d *diagnosis) judgeStamp() {
	switch {
	case len(d.locks) > 0:
		d.judgeLocks()
	case d.stampDenial != nil && d.stamps():
		evidence := fmt.Sprintf("A write to %s is denied for genstamp's annotations: %v.", d.stampDenial.sample.Ref, d.stampDenial.err)
		d.add(refusesStamp, stopStamping, evidence+" Allow "+stamp.KeyPrefix+"* there if you can.")
	case d.historyDenial != nil && d.stamps():
		evidence := fmt.Sprintf("A write to %s is denied for %s alone: %v.", d.historyDenial.sample.Ref, stamp.HistoryKey, d.historyDenial.err)
		// A first install turns the history on unless it is told otherwise.
		d.add(refusesStamp, noHistory, evidence).NeedsAction = d.cluster.config.Stamp.History > 0 || d.cluster.installed == nil
	case d.lastErr != nil && d.bumpDenial == nil:
		d.gaps = append(d.gaps, tryGap(d.Resource(), d.lastErr))
	case d.tried == 0 && d.listErr == nil && d.stamps():
		d.note(noObject)
	}
}

// pipelinesAskForBumps is false for a kind that is left as sent, until one of its objects has a request annotation.
func (d *diagnosis) pipelinesAskForBumps() bool {
	keys := append([]string{stamp.DeploymentIDKey}, d.cluster.config.Stamp.RequestAnnotations...)
	hasRequest := func(o *summary) bool { return slices.ContainsFunc(keys, o.annotations.has) }
	return d.stamps() || slices.ContainsFunc(d.objects, hasRequest)
}

func (d *diagnosis) judgeBump(webhook answer) {
	if d.bumpDenial != nil {
		d.add(refusesBump, stopBumping, fmt.Sprintf("A redeploy of %s is denied for the generation bump: %v.", d.bumpDenial.sample.Ref, d.bumpDenial.err))
		return
	}
	if !d.IsCustom() || !d.pipelinesAskForBumps() || !d.settings.GenerationBump || d.cluster.config.Stamp.VouchesForBump(d.Resource()) {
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
