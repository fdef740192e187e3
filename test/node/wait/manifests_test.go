package wait

import (
	"cmp"
	"fmt"
	"strings"

	"genstamp.io/genstamp/test/node"
)

// The builders return flow YAML, so that a manifest sets no field that its author would not.

func fields(parts ...string) string {
	var present []string
	for _, part := range parts {
		if part != "" {
			present = append(present, part)
		}
	}
	return "{" + strings.Join(present, ", ") + "}"
}

// object is one document. Documents are joined with +.
func object(apiVersion, kind, name string, more ...string) string {
	head := fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {name: %s}", apiVersion, kind, name)
	return "---\n" + fields(append([]string{head}, more...)...) + "\n"
}

// container sleeps for ever unless it has a script.
type container struct {
	name, image, script string
	more                string // further fields
}

func (c container) String() string {
	command := ""
	if c.script != "" {
		command = fmt.Sprintf("command: [sh, -c, %q]", c.script)
	}
	image := fmt.Sprintf("image: %q", cmp.Or(c.image, node.Image))
	return fields("name: "+cmp.Or(c.name, "app"), image, command, c.more)
}

// pod is a pod's spec. Its zero value is healthy.
type pod struct {
	app    container
	beside *container
	init   *container
	grace  int    // seconds; zero is one
	more   string // further fields
}

func (p pod) fields() []string {
	containers, initContainers := p.app.String(), ""
	if p.beside != nil {
		containers += ", " + p.beside.String()
	}
	if p.init != nil {
		initContainers = "initContainers: [" + p.init.String() + "]"
	}
	grace := fmt.Sprint("terminationGracePeriodSeconds: ", cmp.Or(p.grace, 1))
	return []string{"containers: [" + containers + "]", initContainers, grace, p.more}
}

func running(script string) pod { return pod{app: container{script: script}} }

// probed is ready once its script serves.
func probed(script string) pod { return pod{app: container{script: script, more: readyOnPort}} }

func ofImage(image string) pod { return pod{app: container{image: image}} }

func (p pod) with(more string) pod {
	p.more = more
	return p
}

const (
	serve       = "exec httpd -f -p 8080"
	readyOnPort = "readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, timeoutSeconds: 10}"
	never       = "restartPolicy: Never"
)

// afterCrashes runs a script as often as it must crash, and then serves. Its pod needs countsRuns.
func afterCrashes(crashes int, script string) container {
	const firstRuns = "mktemp -p /runs; if [ $(ls /runs | wc -l) -le %d ]; then %s; fi; "
	return container{
		name:   "flaky",
		script: fmt.Sprintf(firstRuns, crashes, script) + serve,
		more:   "volumeMounts: [{name: runs, mountPath: /runs}], " + readyOnPort,
	}
}

const countsRuns = "volumes: [{name: runs, emptyDir: {}}]"

// needsKey takes a variable from a key, given as a secretKeyRef or configMapKeyRef.
func needsKey(reference string) pod {
	return pod{app: container{more: "env: [{name: SETTING, valueFrom: {" + reference + "}}]"}}
}

var sidecar = &container{name: "proxy", more: "restartPolicy: Always"}

func workload(kind, name string, p pod, more []string) string {
	labels := "{app: " + name + "}"
	template := "template: {metadata: {labels: " + labels + "}, spec: " + fields(p.fields()...) + "}"
	spec := fields(append(more, "selector: {matchLabels: "+labels+"}", template)...)
	return object("apps/v1", kind, name, "spec: "+spec)
}

func deployment(name string, p pod, more ...string) string {
	return workload("Deployment", name, p, more)
}
func daemonSet(name string, p pod, more ...string) string {
	return workload("DaemonSet", name, p, more)
}

func statefulSet(name string, p pod, more ...string) string {
	return workload("StatefulSet", name, p, more)
}

// web is the Deployment of most releases.
func web(p pod, more ...string) string { return deployment("web", p, more...) }

func jobSpec(p pod, more ...string) string {
	p.more = cmp.Or(p.more, never)
	return "spec: " + fields(append(more, "template: {spec: "+fields(p.fields()...)+"}")...)
}

func job(name string, p pod, more ...string) string {
	return object("batch/v1", "Job", name, jobSpec(p, more...))
}

func barePod(name string, p pod) string {
	return object("v1", "Pod", name, "spec: "+fields(p.fields()...))
}

func service(name, selector, targetPort string, more ...string) string {
	ports := "ports: [{port: 80, targetPort: " + targetPort + "}]"
	return object("v1", "Service", name, "spec: "+fields(append(more, "selector: {"+selector+"}", ports)...))
}

func configMap(name, data string) string { return object("v1", "ConfigMap", name, "data: {"+data+"}") }

func quota(memory string) string {
	return object("v1", "ResourceQuota", "budget", "spec: {hard: {requests.memory: "+memory+"}}")
}

var needsMemory = pod{app: container{more: "resources: {requests: {memory: 48Mi}}"}}
