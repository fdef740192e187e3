package stamp

// leaveAsSent adds no annotation, and removes none that the object holds: to an operator that
// copies annotations into pods, either is a reason to restart them.
func (p *plan) leaveAsSent() {
	p.noticeFirstDeploymentID()
	if p.Old == nil {
		return
	}
	if redeployed := p.takeOffRedeploy(); redeployed || p.Object.owned {
		return
	}
	id, requested := p.request(p.RequestKeys)
	// If a redeployer's dry run raised the generation, its diff would never be empty.
	deployed := requested || p.ByRedeployer && !p.DryRun
	if deployed && !p.desiredStateDiffers() {
		p.Cause = BumpOnly
		p.raiseGeneration(id)
	}
}

// noticeFirstDeploymentID warns once for each object. The annotation is the user's own, so it stays.
func (p *plan) noticeFirstDeploymentID() {
	hadOne := p.Old != nil && p.Old.annotation(DeploymentIDKey).set
	if p.MayBeCopied && !p.Object.owned && !hadOne && p.Object.annotation(DeploymentIDKey).set {
		p.warnf("if this kind's operator copies annotations, each new deployment-id restarts pods; use genstamp tag")
	}
}

// takeOffRedeploy turns a new redeploy request into a bump, and leaves the annotations as stored.
func (p *plan) takeOffRedeploy() (requested bool) {
	p.keepVisibleBump()
	id, requested := p.request([]string{RedeployKey})
	if !requested {
		return false
	}
	p.Cause = UnstampedRedeploy
	p.set(RedeployKey, p.Old.annotation(RedeployKey))
	if len(p.Old.annotations) == 0 {
		p.claims = p.Object.releaseAnnotationsMap()
	}
	p.raiseGeneration(id)
	if !p.ByGenstamp {
		p.markRepeatable(Rewrite, p.Old.uid+p.Object.annotation(RedeployKey).text)
	}
	// Only an owner is let have its way. Anyone else loses just the bump, which leaves a write that changes nothing.
	if !p.Object.owned {
		p.YieldingPatch = p.annotationPatch()
	}
	return true
}
