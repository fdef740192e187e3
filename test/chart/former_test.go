package chart

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// The former version's own programs run in its pods.
func TestFromTheFormerVersionToOwnGroupsAndBack(t *testing.T) {
	t.Parallel()
	bed.BuildFormer(t)
	const copiers f.Kind = "clusters.copier.example.org"
	const values = "config: {stamp: {skipUsers: [somebody]}}\n"
	b := bed.New(t, bed.Options{})
	b.Chart = bed.Former("deploy", "helm")
	bed.Must(t, errors.Join(b.Install(values), widgets.Install(b, f.Good), copiers.Install(b, f.Good)))
	awaitHealthy(t, b)
	b.Chart = ""

	// A stamp has reached this copier's pods. Any change to it, its removal too, would restart them.
	bed.Must(t, f.Run(t.Context(), b, copiers, func(ctx context.Context, api client.Client, owner *unstructured.Unstructured) error {
		return errors.Join(f.Write{Method: f.Apply}.Send(b, f.CopyingChild(owner)).Err, f.ReportObserved(ctx, api, owner))
	}))
	var size atomic.Int64
	applyCopier := func() error { return f.Write{Method: f.Apply}.Send(b, copiers.Object("db", int(size.Load()))).Err }
	bed.Must(t, errors.Join(applyCopier(), f.Write{Method: f.Apply}.Send(b, f.Workload("Deployment", "web", "replicas: 0")).Err))
	templates := func() string {
		_, err := f.AwaitObserved(b, copiers.Object("db", 0))
		bed.Must(t, err)
		return b.Kubectl("", "get", "statefulset/db", "deployment/web", "--output=jsonpath={.items[*].spec.template}").Stdout
	}
	before := templates()
	if !strings.Contains(before, f.IDKey) {
		t.Fatalf("the templates are %s", before)
	}

	// While the rules change hands, a write may pass without the webhook. None may fail.
	step := func(name string, mayMiss bool, act func() error) {
		t.Run(name, func(t *testing.T) {
			for _, failure := range underTraffic(t, b, func() {
				done := make(chan error, 1)
				go func() { done <- errors.Join(act(), b.AwaitRollout()) }()
				for ; len(done) == 0; time.Sleep(200 * time.Millisecond) {
					bed.Must(t, applyCopier())
				}
				bed.Must(t, <-done)
				awaitHealthy(t, b)
			}) {
				if !mayMiss || !errors.Is(failure, errMissed) {
					t.Error(failure)
				}
			}
			if after := templates(); after != before {
				t.Errorf("the pod templates went from %s to %s", before, after)
			}
		})
	}
	formerCLI := func() (said string) {
		for _, args := range []string{"check --cluster -o json", "status no-such-id", "wait clusters/db --timeout=20s", "redeploy widget/health --id=again --dry-run", "doctor -o values"} {
			result := bed.Run(b.Command(bed.Former("bin", "genstamp"), strings.Fields(args)...))
			said += fmt.Sprintf("%s: exit %d %s\n", args, result.ExitCode, result.Stderr)
		}
		return said + kubectl(t, b, "get", "configmap", bed.Release, `--output=jsonpath={.data.config\.yaml}`)
	}

	bed.Must(t, writeGoodCRD(b))
	saidBefore := formerCLI()
	step("an upgrade with unchanged values", false, func() error { return b.Install(values + "ownGroups: null") })
	if said := formerCLI(); said != saidBefore {
		t.Errorf("the former CLI and its configuration went from\n%s\nto\n%s", saidBefore, said)
	}
	step("the switch to ownGroups", true, func() error { return b.Install(values + "ownGroups: [example.com]") })
	size.Add(1) // This change would have restarted the pods before the switch.
	bed.Must(t, applyCopier())
	step("a rollback", false, func() error { return b.Helm("", "rollback", bed.Release, "1", "--wait").Err() })
}
