package ship

import (
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

const role = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ci}
rules:
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list, create, update, patch, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch]}
  - apiGroups: ["", apps, batch]
    resources: [replicasets, pods, jobs, persistentvolumeclaims, events]
    verbs: [list, watch]
`

func TestARoleInOneNamespace(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		u.Write("role.yaml", role)
		u.Must("kubectl apply -f role.yaml && kubectl create rolebinding ci --role=ci --user=ci")
		u.expect(ship+"--id=r1"+upgrade+"--kube-as-user ci", 0, "you may not read the installed one", "r1 passed")
		u.expect("HELM_KUBEASUSER=ci "+ship+"--rollback"+upgrade+"--set image=NOT-AN-IMAGE", 1,
			"you may not read the installed one", "InvalidImageName", "rolled back to revision 1, which is ready\n")
	})
}

// leaveContext makes the current context one that has no rights, and names the one that had them "prod".
const leaveContext = `kubectl config rename-context "$(kubectl config current-context)" prod &&
	kubectl config set-credentials nobody --token=none &&
	kubectl config set-context other --user=nobody --cluster="$(kubectl config view -o jsonpath='{.clusters[0].name}')" &&
	kubectl config use-context other`

func TestAContextThatIsNotTheCurrentOne(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		u.Must(leaveContext)
		u.expect(ship+"--id=r1 -- helm --kube-context prod upgrade -i shop ./chart", 0, "r1 passed")
		u.expect(ship+"--context=prod --rollback"+upgrade+"--set image=NOT-AN-IMAGE", 1,
			"InvalidImageName", "rolled back to revision 1, which is ready\n")
		u.prints(liveID+" --context=prod", "r1")
	})
}

func TestWhatPeopleType(t *testing.T) {
	withEachHelm(t, func(t *testing.T, u user) {
		const greeting = "kubectl get configmap web -o jsonpath={.data.greeting}"
		// Values from a pipe, a generated name, an OCI chart, and records in ConfigMaps.
		charts := "oci://" + node.Registry + "/" + u.Namespace
		u.Must("helm package ./chart && helm push shop-1.0.0.tgz --plain-http " + charts)
		u.Env = append(u.Env, "HELM_DRIVER=configmap")
		u.expect("echo 'greeting: piped' | "+ship+"-- helm install -f - -g --plain-http "+charts+"/shop", 0, "passed")
		u.prints(greeting, "piped")
		name := u.Must("helm list --short")

		// A plugin that fetches values, and a namespace that is not the kubeconfig's.
		u.Write("plugins/vault/plugin.yaml", "{name: vault, version: 1.0.0, downloaders: [{command: get, protocols: [vault]}]}")
		u.Write("plugins/vault/get", "#!/bin/sh\necho 'greeting: fetched'\n")
		u.Must("chmod +x plugins/vault/get && kubectl config set-context --current --namespace=default")
		u.expect(`HELM_PLUGINS="$PWD/plugins" HELM_NAMESPACE=`+u.Namespace+" "+ship+"--id=r2 -- helm upgrade -f vault://shop "+
			"-f <(echo 'other: 1') --labels team=shop "+name+" ./chart", 0, "r2 passed")
		u.Must("kubectl config set-context --current --namespace=" + u.Namespace + " && test -x plugins/vault/get")
		u.prints(greeting, "fetched")
		u.prints("helm list --short --selector team=shop", name)

		u.expect(ship+"--id=r3 --rollback -- helm upgrade "+name+" ./chart --dry-run", 0,
			`deployment-id: "r3"`, "nothing to wait for")
		u.expect(ship+"--rollback -- helm upgrade "+name+" ./no-chart", 1, "helm failed", "this run left no revision")
		u.prints(liveID, "r2")

		// A post-renderer of the user's own.
		u.Write("plugins/cat/plugin.yaml", "{apiVersion: v1, name: cat, version: 1.0.0, type: postrenderer/v1, "+
			"runtime: subprocess, runtimeConfig: {platformCommand: [{command: cat}]}}")
		if !u.isHelm3 {
			u.Env = append(u.Env, "HELM_PLUGINS="+u.Dir+"/plugins")
		}
		u.expect(ship+"-- helm upgrade "+name+" ./chart --post-renderer cat", 0, "ship tags nothing", "passed")
		bed.Must(t, bed.Same("the ID", u.Must(liveID), ""))
	})
}

func TestAChartThatHasOnlyAHook(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		u.Write("chart/templates/shop.yaml",
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}")
		u.expect(ship+upgrade, 0, "passed")
		u.Write("chart/templates/shop.yaml", "# nothing\n")
		u.expect(ship+upgrade, 2, "has been upgraded", "holds no object")
	})
}

func TestAnnotationsThatAreAnAliasAreNeverLost(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		const start = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: &shared {team: shop}\n"
		const team = "kubectl get configmap a -o jsonpath={.metadata.annotations.team}"
		u.Write("chart/templates/shop.yaml", start+"data: *shared\n")
		u.expect(ship+upgrade, 0, "passed")

		u.Write("chart/templates/shop.yaml", start+"  annotations: *shared\n")
		if !u.isHelm3 {
			u.expect(ship+upgrade, 1, "nothing was applied: ", "of ConfigMap a, because they are an alias")
			u.hasRevisions("deployed")
			u.Write("chart/templates/shop.yaml", start+"  annotations: {<<: *shared}\n")
		}
		u.expect(ship+upgrade, 0, "passed")
		u.prints(team, "shop")
	})
}

func TestManifests(t *testing.T) {
	t.Parallel()
	u := newUser(t, false)
	u.Must("helm template ./chart > release.yaml && kubectl config set-context --current --namespace=default")
	in := " -n " + u.Namespace
	u.expect(ship+"--id=r1 -f release.yaml"+in, 0, "deployment.apps/web created", "r1 passed")
	u.expect("cat release.yaml | "+ship+"--id=r2 -f - -- kubectl apply --server-side --force-conflicts -f -"+in,
		0, "r2 passed")
	u.expect(ship+"--id=r3 -f release.yaml -- kubectl apply --dry-run=server -f -"+in, 0, "nothing to wait for")
	u.prints(liveID+in, "r2")

	// A folder, in which JSON comes first and lines end as on Windows.
	u.Write("folder/a.json", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`)
	u.Write("folder/b.yaml", "\ufeff"+strings.ReplaceAll(u.Must("cat release.yaml"), "\n", "\r\n"))
	u.expect(ship+"-f folder"+in, 0, "configmap/a created", "1 done, 3 with nothing to wait for")

	u.expect(ship+"-f release.yaml"+in+" -- false", 1, "false failed (exit status 1)")
	u.expect(ship+"-f release.yaml"+in+" -- ./missing", 2, "cannot start missing")
	u.expect("true | "+ship+"-f -"+in, 2, "no object to ship")
}
