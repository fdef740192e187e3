package wait

import "genstamp.io/genstamp/test/node"

func liveness(probe string) string {
	return readyOnPort + ", livenessProbe: {timeoutSeconds: 10, " + probe + "}"
}

func draining(p pod, seconds int) pod {
	p.grace = seconds // As process 1 of its container, sleep ignores SIGTERM.
	return p
}

var startsOnSignal = probed("until [ -e /tmp/go ]; do sleep 1; done; " + serve)

func signal(deployment string) string {
	return until("kubectl exec deployment/" + deployment + " -- touch /tmp/go")
}

const toolIsReady = "kubectl wait pod/tool --for=condition=Ready" + patiently

var uptimes = []release{
	{
		name:     "a crash soon after each start",
		manifest: web(running("sleep 4; exit 1")),
		want:     fails, says: "exited with code 1",
	},
	{
		name:    "a crash soon after each start, in place of a sound release",
		earlier: web(pod{}), prepare: webHasSettled,
		manifest: web(running("sleep 2; exit 4")),
		want:     fails, says: "code 4",
	},
	{
		name:     "a DaemonSet that crashes soon after each start",
		manifest: daemonSet("agent", running("sleep 3; exit 5")),
		want:     fails, says: "code 5",
	},
	{
		name:     "a container that crashes beside a sound one",
		manifest: web(pod{beside: &container{name: "shipper", script: "sleep 3; exit 6"}}),
		want:     fails, says: "shipper.*code 6",
	},
	{
		name: "a crash after the minimum uptime, while a slow workload is awaited",
		manifest: web(probed("httpd -p 8080; sleep 25; exit 9")) +
			deployment("slow", startsOnSignal),
		meanwhile: "kubectl wait pods --selector=app=web --for=jsonpath={.status.containerStatuses[0].restartCount}=1" +
			patiently + " && " + signal("slow"),
		flags: "--timeout=90s",
		want:  fails, says: "code 9",
	},
	{
		name:     "a liveness probe on the wrong port",
		manifest: web(pod{app: container{script: serve, more: liveness("httpGet: {port: 9090}, periodSeconds: 3")}}),
		want:     fails, says: "Liveness probe failed",
	},
	{
		name:     "a liveness probe that takes longer than the minimum uptime to kill",
		manifest: web(pod{app: container{script: serve, more: liveness("httpGet: {port: 9090}, periodSeconds: 10")}}),
		want:     fails, says: "Liveness probe failed",
	},
	{
		name:     "a StatefulSet whose pod dies before its minReadySeconds",
		manifest: statefulSet("db", running("sleep 30; exit 1"), "minReadySeconds: 90"),
		want:     fails,
	},
	{
		name:    "a Pod that is given a missing image",
		earlier: barePod("tool", draining(pod{}, 10)), prepare: toolIsReady + " && sleep 22",
		manifest: barePod("tool", draining(ofImage(node.MissingImage), 10)), target: "pod/tool",
		want: fails, says: cannotPull,
	},
	{
		name:     "a Pod that runs once, and fails",
		manifest: barePod("migrate", running("sleep 4; exit 7").with(never)),
		want:     fails, says: "code 7",
	},

	{name: "a plain Deployment", manifest: web(probed(serve), "replicas: 2")},
	{name: "a plain DaemonSet", manifest: daemonSet("agent", pod{})},
	{name: "a new image", earlier: web(pod{}), prepare: webRolledOut, manifest: web(ofImage(node.NextImage))},
	{name: "a slow start", manifest: web(probed("sleep 30; " + serve))},
	{name: "a release that settled long ago", manifest: web(pod{}), afterward: webHasSettled, flags: "--timeout=0"},
	{
		name:      "a young pod beside a settled one",
		manifest:  web(pod{}),
		afterward: webHasSettled + " && kubectl scale deployment/web --replicas=2 && " + webRolledOut,
		flags:     "--timeout=0",
	},
	{name: "an init container that finishes", manifest: web(pod{init: &container{name: "setup", script: "sleep 2"}})},
	{name: "a Pod that runs once, and succeeds", manifest: barePod("migrate", running("sleep 2").with(never))},
	{
		name:     "a Pod that never restarts and keeps running, and a native sidecar",
		manifest: barePod("tool", pod{}.with(never)) + web(pod{init: sidecar}),
	},
	{
		name:    "a role that may not read pods",
		prepare: mayRead("deployments"), manifest: web(pod{}), flags: asReader,
	},
	{
		name:     "a sidecar that crashes twice, and recovers",
		manifest: web(pod{beside: new(afterCrashes(2, "exit 1")), more: countsRuns}), isSlower: true,
	},
	{
		name:     "one crash after a while, and none since",
		manifest: web(pod{app: afterCrashes(1, "sleep 12; exit 1"), more: countsRuns}), isSlower: true,
	},
	{
		name: "a liveness probe that fails only during the start",
		manifest: web(pod{app: container{
			script: "sleep 8; " + serve,
			more:   liveness("tcpSocket: {port: 8080}, periodSeconds: 3, failureThreshold: 50"),
		}}),
	},
	{
		name:     "a StatefulSet that outlasts its minReadySeconds",
		manifest: statefulSet("db", pod{}, "minReadySeconds: 30"), isSlower: true,
	},
	{
		name:    "an old pod that drains for an hour",
		earlier: web(draining(pod{}, 3600)), prepare: webRolledOut,
		manifest: web(ofImage(node.NextImage)), target: "deployment/web",
	},
	{
		name:    "a partition that leaves every pod as it is",
		earlier: statefulSet("db", pod{}, "replicas: 2"), prepare: "kubectl rollout status statefulset/db" + patiently,
		manifest: statefulSet("db", pod{}, "replicas: 2", "updateStrategy: {rollingUpdate: {partition: 2}}"),
		target:   "statefulset/db",
	},
	{
		name:    "a partition that holds a new image back",
		earlier: statefulSet("db", pod{}), prepare: "kubectl rollout status statefulset/db" + patiently,
		manifest: statefulSet("db", ofImage(node.NextImage), "updateStrategy: {rollingUpdate: {partition: 1}}"),
		says:     "unverified",
	},
	{
		name:    "a Pod that is given another name of its image",
		earlier: barePod("tool", pod{}), prepare: toolIsReady,
		manifest: barePod("tool", ofImage(node.NextImage)), isSlower: true,
		omits: "stopped lately",
	},
}

var (
	needsPort     = web(needsKey("configMapKeyRef: {name: settings, key: port}"), "progressDeadlineSeconds: 5")
	evictTheFirst = `kubectl patch $(kubectl get pods --output=name) --subresource=status \
		--patch='{"status": {"phase": "Failed", "reason": "Evicted", "message": "The node was low on memory."}}'`
)

var oldFailures = []release{
	{
		name:    "a deadline that is missed during the wait",
		earlier: web(pod{}), prepare: webRolledOut,
		manifest: web(pod{app: container{more: "readinessProbe: {httpGet: {port: 8080}, periodSeconds: 2}"}},
			"progressDeadlineSeconds: 60"),
		target: "deployment/web",
		want:   failsEarly, says: "Readiness probe failed",
	},

	{
		name:    "a longer deadline, after one was missed",
		earlier: web(startsOnSignal, "progressDeadlineSeconds: 5"), prepare: deadlineMissed,
		manifest: web(startsOnSignal, "progressDeadlineSeconds: 900"), target: "deployment/web",
		meanwhile: "sleep 15 && " + signal("web"),
	},
	{
		name:    "a ConfigMap that cures a missed deadline",
		earlier: configMap("settings", "host: db") + needsPort, prepare: deadlineMissed,
		manifest: configMap("settings", "host: db, port: '5432'") + needsPort, target: "deployment/web",
	},
	{
		name:    "an image that cures a missed deadline",
		earlier: web(ofImage(node.MissingImage), "progressDeadlineSeconds: 5"), prepare: deadlineMissed,
		manifest: web(probed("sleep 10; " + serve)), flags: "--fail-fast",
		omits: cannotPull,
	},
	{
		name:    "the cure for a crash loop",
		earlier: web(probed("exit 1")), prepare: until(`kubectl get pods | grep " [3-9] ("`),
		manifest: web(probed("sleep 10; " + serve)), flags: "--fail-fast",
		omits: "exited with",
	},
	{
		name:    "a pod that was evicted before the release",
		earlier: web(pod{}), prepare: webRolledOut + " && " + evictTheFirst + " && sleep 2",
		manifest: web(pod{}, "replicas: 2"), flags: "--fail-fast",
	},
}

const (
	removedAtOnce = "ttlSecondsAfterFinished: 0"
	setupIsGone   = "kubectl wait job/setup --for=delete" + patiently
)

var jobs = []release{
	{
		name:     "a Job that fails",
		manifest: job("setup", running("exit 8"), "backoffLimit: 0"),
		want:     failsEarly, says: "code 8",
	},
	{
		name:     "a Job that failed, and is gone",
		manifest: job("setup", running("exit 8"), "backoffLimit: 0", removedAtOnce), afterward: setupIsGone,
		want: failsEarly, says: "(?i)backoff ?limit",
	},

	{name: "a Job that succeeds", manifest: job("setup", running("sleep 2"))},
	{
		name: "a Job that succeeds at its second try",
		manifest: job("setup", pod{
			app: afterCrashes(1, "exit 1; else exit 0"), more: "restartPolicy: OnFailure, " + countsRuns,
		}),
		flags: "--fail-fast", isSlower: true,
	},
	{
		name:     "a Job that succeeded, and is gone",
		manifest: job("setup", running("true"), removedAtOnce), afterward: setupIsGone,
	},
	{
		name:     "a Job that is removed while a slow workload is awaited",
		manifest: job("setup", running("sleep 10"), removedAtOnce) + web(probed("sleep 30; "+serve)),
	},
	{
		name: "a CronJob that has not run yet",
		manifest: object("batch/v1", "CronJob", "rare",
			"spec: {schedule: '0 0 29 2 *', jobTemplate: {"+jobSpec(pod{})+"}}"),
	},
}

var namesItsPort = pod{app: container{script: serve, more: "ports: [{name: http, containerPort: 8080}]"}}

var services = []release{
	{
		name:     "a Service with a typing error in its selector",
		manifest: web(running(serve)) + service("web", "app: wbe", "8080"),
		want:     fails, says: `service/web.*([Ee]ndpoint|select|no (ready )?[Pp]od)`,
	},
	{
		name:     "a Service with a typing error in its port's name",
		manifest: web(namesItsPort) + service("web", "app: web", "htpp"),
		want:     fails, says: "service/web.*htpp",
	},

	{name: "a Service that names its port", manifest: web(namesItsPort) + service("web", "app: web", "http")},
	{
		name:     "a Service for a port that no container declares",
		manifest: web(running(serve)) + service("web", "app: web", "8080"),
	},
	{
		name: "a Service with one port that reaches nothing",
		manifest: web(namesItsPort) + object("v1", "Service", "web", "spec: {selector: {app: web}, "+
			"ports: [{name: http, port: 80, targetPort: http}, {name: metrics, port: 81, targetPort: metrics}]}"),
	},
	{
		name: "Services for a workload at zero, and for pods that the cluster lacks",
		manifest: web(pod{}, "replicas: 0") + service("web", "app: web", "8080") +
			service("scraped", "component: scheduler", "8080", "clusterIP: None"),
	},
	{
		name:     "a Service for replicas that an operator labels later",
		manifest: statefulSet("db", pod{}) + service("db-replicas", "app: db, role: replica", "5432"),
	},
	{
		name:     "a Service for the pods of another release",
		prepare:  "kubectl create deployment cache --image=" + node.Image,
		manifest: web(pod{}) + service("cache", "app: cache", "6379"),
	},
}
