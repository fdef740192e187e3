package applier

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

const (
	skipReconcileKey = "argocd.argoproj.io/skip-reconcile"
	inCluster        = "in-cluster"
)

// argoRevisions has one field for a single source, and another for several.
type argoRevisions struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

func (r argoRevisions) all() []string {
	if len(r.Revisions) > 0 || r.Revision == "" {
		return r.Revisions
	}
	return []string{r.Revision}
}

type applicationSpec struct {
	argoSources

	Destination struct {
		Server string `json:"server"`
		Name   string `json:"name"`
	} `json:"destination"`
	SyncPolicy struct {
		Automated struct {
			Prune bool `json:"prune"`
		} `json:"automated"`
	} `json:"syncPolicy"`
}

func (s applicationSpec) isLocal() bool {
	server := strings.TrimSuffix(strings.TrimSuffix(s.Destination.Server, "/"), ":443")
	if server == "" {
		return cmp.Or(s.Destination.Name, inCluster) == inCluster
	}
	return strings.TrimSuffix(server, ".cluster.local") == "https://kubernetes.default.svc"
}

type argoResource struct {
	object.Key

	Group           string `json:"group"`
	Version         string `json:"version"`
	Kind            string `json:"kind"`
	Status          string `json:"status"`
	Hook            bool   `json:"hook"`
	RequiresPruning bool   `json:"requiresPruning"`
}

type applicationStatus struct {
	Sync struct {
		argoRevisions

		Status     string      `json:"status"`
		ComparedTo argoSources `json:"comparedTo"`
	} `json:"sync"`
	Health struct {
		Status string `json:"status"`
	} `json:"health"`
	ReconciledAt   object.Time     `json:"reconciledAt"`
	Resources      []argoResource  `json:"resources"`
	Conditions     []condition     `json:"conditions"`
	OperationState argoOperation   `json:"operationState"`
	History        []argoRevisions `json:"history"` // of syncs that succeeded, oldest first

	syncedOtherSources bool // its last sync was of other values or paths than the spec has now
}

func readApplication(d *object.Document) *Status {
	var spec applicationSpec
	var a applicationStatus
	d.Spec.Into(&spec)
	d.Status.Into(&a)
	if a.OperationState.Operation.Sync.DryRun {
		a.OperationState = argoOperation{}
	}

	compared := compareWithSpec(d)
	a.syncedOtherSources = compareSources(d.Spec, at(d, "status.operationState.syncResult")) == anOlderOne
	s := &Status{sources: map[branch]string{}, RepeatsSpec: compared == theSame}
	s.Suspended, _ = strconv.ParseBool(d.Metadata.Annotations[skipReconcileKey])
	if !spec.isLocal() {
		s.Alone = elsewhere
	}
	anyCompared := slices.ContainsFunc(a.Resources, func(r argoResource) bool { return r.Status != "" })
	for _, r := range a.Resources {
		skipped := anyCompared && r.Status == "" // as by hook: Skip, so that it is never created
		if !r.Hook && !r.RequiresPruning && !skipped {
			s.Objects = append(s.Objects, Listed{r.Group, r.Version, r.Kind, r.Key})
		}
	}

	revisions := a.Sync.all()
	for i, source := range spec.all() {
		if i < len(revisions) {
			s.sources[source.branch()] = revisions[i]
		}
	}
	s.asked, s.since = a.ReconciledAt.Time, a.ReconciledAt.Time
	if o := a.OperationState; slices.Equal(o.attempt().Revisions, revisions) && !o.StartedAt.IsZero() {
		s.since = earliest(s.since, o.StartedAt.Time)
	}
	stage, message := a.stage(spec, compared, isSyncRequested(d))
	s.Present = attemptAt(stage, message, revisions...)
	s.ChecksHealth = stage != Applied && strings.Contains(message, "waiting for healthy state")
	if a.OperationState.Phase != "" {
		s.Past = append(s.Past, a.OperationState.attempt())
	}
	for _, synced := range slices.Backward(a.History) {
		s.Past = append(s.Past, attemptAt(Applied, "", synced.all()...))
	}
	// One suspended CronJob makes it Suspended, so then the objects that it lists decide.
	health := a.Health.Status
	if health != "Healthy" && (health != "Suspended" || s.Alone != "") {
		s.Holds = "its health is " + cmp.Or(health, "not known")
	}
	return s
}

// isSyncRequested reports a sync that has not ended. Argo CD removes the request when it has.
func isSyncRequested(d *object.Document) bool {
	var application struct {
		Operation *struct{} `json:"operation"`
	}
	object.Raw(d.JSON).Into(&application)
	return application.Operation != nil
}

// stage goes by status.sync. An application that a commit leaves unchanged runs no sync,
// so the operation counts only while it runs, or when it is about the present sources and revisions.
func (a applicationStatus) stage(spec applicationSpec, compared comparison, requested bool) (Stage, string) {
	operation := a.OperationState.attempt()
	aboutPresent := a.OperationState.Phase != "" && !a.syncedOtherSources && slices.Equal(operation.Revisions, a.Sync.all())
	sources := a.Sync.ComparedTo.all()
	switch problem := a.problem(); {
	case compared == anOlderOne, len(sources) > 0 && len(spec.all()) > 0 && !slices.Equal(sources, spec.all()):
		return Applying, strings.TrimSuffix("its new sources have not been compared yet; "+problem, "; ")
	case requested && !a.OperationState.isRunning():
		return Applying, "a sync has been requested"
	case aboutPresent && operation.Stage != Applied:
		return operation.Stage, operation.Message
	case problem != "":
		return Failed, problem
	case a.OperationState.isRunning():
		return Applying, "a sync of " + strings.Join(operation.Revisions, ", ") + " is still running"
	case a.Sync.Status == "Synced":
		return Applied, ""
	case a.onlyLeftoversDiffer() && (aboutPresent || !spec.SyncPolicy.Automated.Prune):
		return Applied, "" // Nothing is going to prune them.
	}
	return Applying, "it is " + cmp.Or(a.Sync.Status, "not compared yet")
}

// problem returns the first condition that is an error. The others are warnings.
func (a applicationStatus) problem() string {
	for _, c := range a.Conditions {
		if strings.HasSuffix(c.Type, "Error") && (c.Type != "SyncError" || a.Sync.Status != "Synced") {
			return c.Type + ": " + c.Message
		}
	}
	return ""
}

func (a applicationStatus) onlyLeftoversDiffer() bool {
	isLeftover := func(r argoResource) bool { return r.RequiresPruning }
	differs := func(r argoResource) bool { return !r.RequiresPruning && r.Status != "Synced" && r.Status != "" }
	return a.Sync.Status == "OutOfSync" && slices.ContainsFunc(a.Resources, isLeftover) && !slices.ContainsFunc(a.Resources, differs)
}
