package wait

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

var orders = live.Kind{Name: "Order", Group: "wait.example", Status: live.GoodStatus}

func TestWaitSaysWhyAtEachStep(t *testing.T) {
	t.Parallel()
	order := orders.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{v: 1}").Report(live.ReadyAt(1, 1)).Deploy("{suspend: true}")
	wait := cluster.Background(t, "", order.Args("wait", "--for=condition=Ready", "--timeout=3m")...)
	wait.Says("suspended")
	order.Deploy("{v: 3}")
	wait.Says("status describes generation 1 of 3, 2 behind")
	order.Report(live.ReadyAt(3, 1))
	wait.Says("the Ready condition describes generation 1 of 3")
	order.Report(`{conditions: [{type: Ready, status: "False", reason: Packing, observedGeneration: 3}]}`)
	wait.Says("Ready is False (Packing)")
	order.Delete()
	wait.Says("it was deleted")
	order.Deploy("{v: 4}").Report(live.ReadyAt(1, 1))
	bed.Expect(t, wait.Result(), 0, "current: status describes generation 1, Ready=True ["+order.ID()+"]")
}

func TestWaitGivesAKindThatReportsInConditionsTimeToWriteThem(t *testing.T) {
	t.Parallel()
	route := live.Kind{Name: "Route", Group: "wait.example", Status: live.ConditionsOnlyStatus}.Bare().Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	bed.Expect(t, route.Genstamp("wait", onlyCurrent, "--timeout=0"), 1, "never-observed")
	bed.Expect(t, route.Report(`{conditions: [{type: Ready, status: "True"}]}`).Genstamp("wait", onlyCurrent), 2, "unsupported")
	bed.Expect(t, route.Report(`{conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`).Genstamp("wait", onlyCurrent), 0, "current")
}

func TestWaitReadsManifestsAsUsersSaveThem(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	done := orders.Install(t).Object(t, namespace, "done").Deploy("{}").Report(live.ReadyAt(1, 1))
	behind := orders.Object(t, namespace, "behind").Deploy("{}")
	settings := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: " + namespace + "}\n"
	policy := "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: all, namespace: " + namespace + "}\nspec: {podSelector: {}}\n"
	bed.Must(t, errors.Join(live.Apply(cluster.Client, settings), live.Apply(cluster.Client, policy)))

	clean := strings.Join([]string{done.Manifest("{}"), settings, policy, behind.Manifest("{}")}, "---\n")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"clean":           clean,
		"windows":         "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"powershell":      utf16,
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n",
		"repeated":        clean + "---\n" + clean,
	} {
		file := bed.TempFile(t, name+".yaml", text)
		bed.Expect(t, cluster.Genstamp("redeploy", "--dry-run=server", "-f", file), 0, "/done -n", "/behind -n")
		result := cluster.Genstamp("wait", "--timeout=0", "-f", file)
		bed.Expect(t, result, 1, "timed out after 0s:\n  order.wait.example/behind -n "+namespace+": never-observed")
		bed.Must(t, bed.Same("the objects done in the file "+name, strings.Count(result.Stdout, "\n"), 1))
	}
}

func TestFilesAreNamedAsForKubectl(t *testing.T) {
	t.Parallel()
	namespace, folder := cluster.NewNamespace(t), t.TempDir()
	top, below := orders.Install(t).Object(t, namespace, "top").Deploy("{}"), orders.Object(t, namespace, "below").Deploy("{}")
	bed.Must(t, os.CopyFS(folder, fstest.MapFS{
		"top.yml": {Data: []byte(top.Manifest("{}"))}, "sub/below.yaml": {Data: []byte(below.Manifest("{}"))}, "README.md": {Data: []byte("Not YAML.")},
	}))
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	for flags, want := range map[string]string{
		folder: "[top]", folder + " -R": "[below top]", folder + "/s*/*.yaml": "[below]", server.URL + "/top.yml": "[top]",
	} {
		result := cluster.Genstamp(strings.Fields("wait --for=create -f " + flags)...)
		bed.Expect(t, result, 0)
		bed.Must(t, bed.Same("the objects of "+flags, fmt.Sprint(regexp.MustCompile(`\b(top|below)\b`).FindAllString(result.Stdout, -1)), want))
	}
	bed.Expect(t, cluster.Genstamp("wait", "-f", folder+"/absent.yaml"), 2, "no such file")
	bed.Expect(t, cluster.Genstamp("wait", "-f", server.URL+"/absent.yaml"), 2, "404 Not Found")
	bed.Expect(t, cluster.Genstamp("wait", "-f", folder, "-l", "no=match"), 2, "the input holds none")
	bed.Expect(t, top.Genstamp("wait", "-f", folder), 2, "in one way")
	bed.Expect(t, cluster.Genstamp("redeploy", "-f", folder, "-n", "default"), 2, "does not match")
}

func TestWaitNeedsNoRightsOverCRDs(t *testing.T) {
	t.Parallel()
	order := orders.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	as := live.Grant(t, `[{apiGroups: [wait.example], resources: [orders], resourceNames: [a], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", order.Args("get", as)...).Err() })
	wait := cluster.Background(t, "", order.Args("wait", onlyCurrent, longEnough, as)...)
	wait.Says("its CRD cannot be read")
	order.Report(live.ReadyAt(1, 1))
	bed.Expect(t, wait.Result(), 0)
}
