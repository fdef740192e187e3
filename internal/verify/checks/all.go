package checks

import "genstamp.io/genstamp/internal/verify/record"

// All lists every check, in the order of the report. To add one, add a value here and run `go generate ./...`.
var All = []*Check{
	{
		ID: Schema, Incident: "Helm operator, Kamaji", judge: schema,
		FailsWhen: "the CRD breaks a rule",
		Why:       "Without a declared status.observedGeneration, an old condition can outlive its spec, and no client can tell.",
		How:       "The sample's CRD is judged by the rules of genstamp check, at level deny.",
		Fix:       "Declare status.observedGeneration as an integer, and turn the status subresource on. genstamp explain RULE shows how.",
	},
	{
		ID: ObservesCreate, judge: observesCreate,
		FailsWhen: "the status never names the first generation",
		Why:       "A field that is declared and never set holds every gate until its timeout.",
		How:       "The sample is created, and its status must become current.",
		Fix:       "In each status write, set status.observedGeneration to the metadata.generation that was read at the start of the reconcile.",
	},
	{
		ID: ObservesChange, Incident: "milo", judge: observesChange,
		Actions:   []record.Action{record.Change, record.Burst},
		FailsWhen: "after a change, or a burst of changes, the status ends behind, or goes backwards or ahead",
		Why:       "A status that stays behind blocks a release. One that runs ahead passes the next release unseen.",
		How:       "Each --patch is applied. Then one is taken back and applied again, twice in quick succession.",
		Fix: "Copy the metadata.generation that was read at the start into the status on every reconcile, even if nothing else in the status changes. " +
			"Return the error of a status write that conflicts, so that it is tried again.",
	},
	{
		ID: ObservesRedeploy, Incident: "milo", judge: observesRedeploy, Actions: []record.Action{record.Bump, record.NewID},
		FailsWhen: "the status does not name a new generation that changes no condition",
		Why:       "Such a controller looks stuck after each harmless change, and after each redeploy.",
		How:       "The generation of the unchanged spec is raised, first alone and then with a new ID.",
		Fix:       "Before skipping a status write, compare the whole status, the generation included.",
	},
	{
		ID: ObservesFailure, judge: observesFailure, Actions: []record.Action{record.BadChange},
		FailsWhen: "after a change that cannot work, the status names that generation nowhere, or stays ready",
		Why:       "The deployer sees a timeout with no cause, or a release that passes and does not work.",
		How:       "--bad-patch is applied. On a throwaway control plane, no rollout or Job finishes after it.",
		Fix:       "Write the status before returning an error: set Ready to False, with the cause and the generation that failed.",
	},
	{
		ID: NotEarly, Incident: "Kamaji, after its fix", judge: notEarly,
		Actions:   []record.Action{record.Change, record.Idle},
		FailsWhen: "it is ready at a generation while a workload that it owns has not rolled out",
		Why:       "A pipeline goes on while the old pods still serve, and passes a release whose new pods never start.",
		How: "On a throwaway control plane, the rollouts that follow the creation and each --patch are held back: " +
			"unseen, then seen, then with old and new pods side by side. " +
			"In a cluster, the order of the writes is watched.",
		Fix: "Say Ready only once each workload has observed its own generation, all its replicas are updated and available, and no old one is left. " +
			"Until then set Ready to False or Unknown, in the same write as observedGeneration.",
	},
	{
		ID: Repairs, Incident: "naiserator", judge: repairs, Actions: []record.Action{record.Delete, record.Repair},
		FailsWhen: "an owned Deployment or Service that was deleted is not back after a redeploy",
		Why:       "Deploying again is what people try first. A controller that skips an unchanged spec leaves the damage, and reports success.",
		How:       "One owned Deployment and one owned Service are deleted. Unless they come back, the sample is redeployed with a new ID.",
		Fix: "Apply the owned objects on every reconcile. If a hash of the spec saves that work, " +
			"put metadata.generation or the annotation genstamp.io/correlation-id into the hash.",
	},
	{
		ID: WatchesDependency, Incident: "Temporal", judge: watchesDependency, Actions: []record.Action{record.Nudge},
		FailsWhen: "what it needs is applied late, and it does not recover by itself",
		Why:       "The objects of a release arrive in any order. The status is then current and wrong, until something else wakes the controller.",
		How:       "The sample is created first, and --needs after it. If the sample does not recover, a redeploy shows whether it could have.",
		Fix:       "Watch the kind that the controller reads, and map its events to the objects that need it. Or requeue while it is missing.",
	},
	{
		ID: KeepsAnnotations, Incident: "Redis operator, EMQX", judge: keepsAnnotations, Actions: []record.Action{record.Bump, record.NewID, record.LaterWrite},
		FailsWhen: "a new ID changes a pod template or the object's own spec, or gets a later write refused",
		Why:       "Each deploy brings a new ID. Copied into a pod template it restarts every pod, and copied into an immutable field it locks the object.",
		How:       "The sample gets a new genstamp.io/correlation-id, and then two changes of its spec. Dry runs show what other webhooks make of an ID.",
		Fix:       "Do not copy or hash the object's annotations into pod templates or a spec. Give the spec a field for pod annotations, or leave out genstamp.io/.",
	},
	{
		ID: RedeployIsHarmless, judge: redeployIsHarmless, Actions: []record.Action{record.Bump},
		FailsWhen: "a new generation of the same spec replaces pods or starts a Job",
		Why:       "A redeploy asks the controller to look again. It must be safe on a running database.",
		How:       "The generation of the unchanged spec is raised. Harm counts only if a second try does it again.",
		Fix:       "Derive pod templates and the names of Jobs from the content of the spec, never from metadata.generation or the time.",
	},
	{
		ID: Rests, judge: rests, Actions: []record.Action{record.Idle},
		FailsWhen: "it writes five times in ten idle seconds",
		Why:       "A controller that wakes itself loads the API server and etcd, and everything else that watches the kind.",
		How:       "The settled sample is left alone for ten seconds, and if it is busy, for ten more. Writes to it and to what it owns count, unless they change nothing.",
		Fix:       "Write only what has changed: no fresh timestamp or counter on each reconcile. meta.SetStatusCondition keeps a condition's time.",
	},
	{
		ID: SurvivesRestart, judge: survivesRestart, Actions: []record.Action{record.Change, record.Disturb},
		FailsWhen: "killed before or amid a change, it ends in another state than when undisturbed",
		Why:       "Operators are evicted and upgraded at any moment. A change that is lost then stays lost, often under Ready.",
		How: "A --patch is applied up to five times. The operator is killed before its first write, as if it had been down, " +
			"then after its first, and so on. Each time it is started again.",
		Fix: "Compare the spec with what exists on every reconcile, whatever event caused it. " +
			"Record that work is done only after doing it.",
	},
}
