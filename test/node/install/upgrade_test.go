package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/node"
)

// The release that an upgrade is supported from.
const (
	previousCommit  = "ed9c468"
	previousVersion = "0.3.0"
)

// The same folder each time, so that Go's cache serves.
var previousSource = bed.Root(".tools", "source-"+previousCommit)

// fetchPrevious takes that release's source from the repository's history, and fetches its modules.
func fetchPrevious() error {
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", `
		mkdir -p "$SOURCE"
		git archive "$COMMIT" | tar --extract --directory "$SOURCE"
		ln -sfn .. "$SOURCE/.tools"
		go list -C "$SOURCE" -deps ./cmd/...`)
	cmd.Dir, cmd.Env = bed.Root(), append(os.Environ(), "SOURCE="+previousSource, "COMMIT="+previousCommit)
	if err := bed.Run(cmd).Err(); err != nil {
		return fmt.Errorf("the test of an upgrade needs a clone with the commit %s: %w", previousCommit, err)
	}
	return nil
}

// Their operators copy an object's annotations into a pod template, so any change to its stamp restarts pods.
const (
	ownCopiers    f.Kind = "databases.example.com"
	vendorCopiers f.Kind = "clusters.vendor.example.org"
)

func TestAnUpgradeARollAndARollbackGoUnnoticed(t *testing.T) {
	bed.Must(t, errors.Join(node.PublishFrom(previousSource, previousVersion), node.Publish()))
	term := takeTurn(t)
	install(term, previousVersion, "")
	for _, kind := range []f.Kind{vendorCopiers, ownCopiers, widgets} {
		bed.Must(t, kind.Install(node.Cluster, f.Good))
	}
	awaitStamping(t)

	runCopier(t, ownCopiers)
	runCopier(t, vendorCopiers)
	web := f.Workload("Deployment", "web", "")
	bed.Must(t, unstructured.SetNestedSlice(web.Object, []any{map[string]any{"name": "app", "image": node.Image}},
		"spec", "template", "spec", "containers"))
	own, vendors := ownCopiers.Object("own", 1), vendorCopiers.Object("vendors", 0)
	writes := []write{
		stampedWrite, goodCRDWrite, badCRDWrite,
		func(int) error { return apply(web) },
		func(int) error { return apply(own) },
		func(round int) error { return apply(vendorCopiers.Object(vendors.GetName(), round)) },
	}
	bed.Must(t, errors.Join(apply(web), apply(own), apply(vendors)))
	term.Must("kubectl rollout status deployment/web --namespace default --timeout=5m")

	// A generation also shows a change that was undone again.
	workloads := func() string {
		for _, copied := range []*unstructured.Unstructured{own, vendors} {
			_, err := f.AwaitObserved(node.Cluster, copied)
			bed.Must(t, err)
		}
		return term.Must(`kubectl get deployment/web statefulset/own statefulset/vendors --namespace default \
			--output='jsonpath={range .items[*]}{.metadata.generation} {.spec.template}{"\n"}{end}'`)
	}
	before := workloads()
	if strings.Count(before, f.IDKey) != 1 {
		t.Fatalf("only the own copier's template should have an ID:\n%s", before)
	}

	upgrade := "helm upgrade genstamp " + node.Chart + " "
	for _, step := range []struct{ name, command, version string }{
		{"an upgrade with unchanged values", upgrade + node.InstallFlags, node.Version},
		{"a roll", "kubectl rollout restart deployment/genstamp", node.Version},
		{"a rollback", "helm rollback genstamp 1 --wait", previousVersion},
		{"an upgrade that reuses the old chart's values", upgrade + "--plain-http --wait --reuse-values", node.Version},
	} {
		writer := startWriter(t, writes)
		term.Must(step.command)
		awaitPods(t, term, step.version)
		sent, failures := writer.stop()
		t.Logf("%s: %d of %d writes failed", step.name, len(failures), sent)
		if len(failures) > 0 {
			t.Errorf("during %s:\n%v", step.name, errors.Join(failures[:min(len(failures), 8)]...))
		}
		if after := workloads(); after != before {
			t.Fatalf("%s changed the workloads from\n%s\nto\n%s", step.name, before, after)
		}
	}
}

func runCopier(t *testing.T, kind f.Kind) {
	copyAnnotations := func(ctx context.Context, api client.Client, owner *unstructured.Unstructured) error {
		if err := apply(f.CopyingChild(owner)); err != nil {
			return err
		}
		return f.ReportObserved(ctx, api, owner)
	}
	bed.Must(t, f.Run(t.Context(), node.Cluster, kind, copyAnnotations))
}
