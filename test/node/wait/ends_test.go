package wait

import "genstamp.io/genstamp/test/node"

var (
	needsPassword = web(needsKey("secretKeyRef: {name: login, key: password}"))
	makeLogin     = "kubectl create secret generic login --from-literal=user=shop"
	quotaInForce  = "kubectl wait resourcequota/budget --for=jsonpath={.status.hard}" + patiently
)

var earlyEnds = []release{
	{
		name:     "an invalid image name",
		manifest: web(ofImage("Shop:Latest:1")),
		want:     failsEarly, says: "InvalidImageName",
	},
	{
		name:     "failing fast on a missing image",
		manifest: statefulSet("db", ofImage(node.MissingImage)), flags: "--fail-fast",
		want: failsEarly, says: cannotPull,
	},
	{
		name:    "failing fast on a missing key",
		prepare: makeLogin, manifest: needsPassword, flags: "--fail-fast",
		want: failsEarly, says: "password",
	},
	{
		name:    "failing fast on pods that a quota refuses",
		earlier: quota("8Mi"), prepare: quotaInForce,
		manifest: quota("8Mi") + web(needsMemory), flags: "--fail-fast",
		want: failsEarly, says: "quota",
	},
	{
		name:     "failing fast on a crash loop",
		manifest: web(probed("exit 2")), flags: "--fail-fast",
		want: failsEarly, says: "code 2",
	},
	{
		name:     "not failing fast on a pod that no node fits",
		manifest: web(pod{}.with("nodeSelector: {pool: none}")), flags: "--fail-fast",
		want: fails, says: "(?s)" + timedOut + ".*(selector|affinity)",
	},

	{
		name:     "not failing fast on two crashes",
		manifest: web(pod{app: afterCrashes(2, "exit 1"), more: countsRuns}), flags: "--fail-fast", isSlower: true,
	},
	{
		name:     "not failing fast while a node is added",
		manifest: web(pod{}.with("nodeSelector: {pool: added}")), flags: "--fail-fast",
		prepare:   "kubectl label node/" + node.Name + " pool-",
		meanwhile: "sleep 45 && kubectl label node/" + node.Name + " pool=added",
	},
	{
		name:     "not failing fast on a Secret that comes a moment late",
		manifest: needsPassword, flags: "--fail-fast",
		afterward: until("kubectl get pods | grep CreateContainerConfigError") + " && " +
			makeLogin + " --from-literal=password=x",
	},
}

const password = "swordfish-for-tests"

var causes = []release{
	{name: "a missing image, with no flag", manifest: web(ofImage(node.MissingImage)), want: fails, says: cannotPull},
	{
		name: "a claim of a class that does not exist",
		manifest: statefulSet("db", pod{}, "volumeClaimTemplates: [{metadata: {name: data}, spec: "+
			"{storageClassName: fast-ssd, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"),
		want: fails, says: "fast-ssd",
	},
	{
		name:     "a Job that fails beside its native sidecar",
		manifest: job("migrate", pod{app: container{script: "sleep 1; exit 3"}, init: sidecar}, "backoffLimit: 0"),
		want:     failsEarly, says: "code 3", omits: "code 137",
	},
	{
		name:     "an init container that hangs",
		manifest: web(pod{init: &container{name: "await-database"}}),
		want:     fails, says: "await-database",
	},
	{
		name:     "a StatefulSet that is stuck behind a pod of the release before",
		earlier:  statefulSet("db", ofImage(node.MissingImage)),
		prepare:  "kubectl wait pod/db-0 --for=create" + patiently,
		manifest: statefulSet("db", pod{}), target: "statefulset/db",
		want: fails, says: "db-0.*([Dd]elet|(old|earlier|previous) (revision|spec|template))",
	},
	{
		name:     "a container's own words, with --logs",
		manifest: web(probed("echo FATAL: $((6*7)) is no DATABASE_URL >&2; exit 1")), flags: "--logs",
		want: fails, says: "42 is no DATABASE_URL",
	},
	{
		name: "a container's own words, without --logs",
		manifest: web(pod{app: container{
			script: "echo cannot log in with " + password + "; exit 1",
			more:   readyOnPort + ", terminationMessagePolicy: FallbackToLogsOnError",
		}}),
		want: fails, says: "kubectl logs", omits: password,
	},
}
