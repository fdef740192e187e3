// Package check_test holds `genstamp check` to what a real API server and the webhook do.
package check_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/cli/check/crdfile"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/testutil/corpus"
	"genstamp.io/genstamp/test/bed"
)

const onlyCRDWebhook = "replicas: 1\nownGroups: []\nstampWebhook: {enabled: false}\n"

// noBypass sends every CRD to the webhook, as a check of files knows nothing of the chart's bypass list.
const noBypass = onlyCRDWebhook + "platformDefaults: {bypass: []}\n"

// The steps share two clusters, since loading the corpus into one is the slow part.
func TestCheckAgainstRealClusters(t *testing.T) {
	manifests := t.TempDir()
	bed.Must(t, os.CopyFS(manifests, os.DirFS("testdata")))
	t.Run("with the corpus", func(t *testing.T) { bed.Must(t, os.CopyFS(manifests, os.DirFS(corpus.Copy(t)))) })
	if bed.Minor() < 31 {
		bed.Must(t, os.RemoveAll(filepath.Join(manifests, corpus.NeedsMinor31)))
	}

	var installed []string
	var baseline string
	b := bed.New(t, bed.Options{})
	if !t.Run("side by side", func(t *testing.T) {
		t.Run("without genstamp", func(t *testing.T) {
			t.Parallel()
			first := bed.New(t, bed.Options{})
			t.Run("a fixed CRD is valid", func(t *testing.T) { fixedCRDsAreValid(t, first, manifests) })
			installed = install(t, first, manifests)
			bed.Must(t, first.Kubectl(strings.ReplaceAll(sample("bypassed", noStatus), "samples.example.com", "cilium.io"), "create", "-f", "-").Err())
			result := first.Genstamp("check", "--cluster", "-o", "config")
			bed.Must(t, result.Err())
			baseline = result.Stdout
			if !strings.Contains(result.Stderr, "default bypass list, as genstamp is not installed") || strings.Contains(baseline, "cilium.io") {
				t.Errorf("%+v", result)
			}
		})
		t.Run("with genstamp", func(t *testing.T) {
			t.Parallel()
			old, next := upgrades()
			bed.Must(t, b.Kubectl(old, "create", "-f", "-").Err())
			bed.Must(t, b.Install(noBypass+"config: {crds: {level: deny}}"))
			t.Run("an upgrade is judged as the webhook judges it", func(t *testing.T) { againstAgreesWithDryRun(t, b, old, next) })
			t.Run("a fix keeps a free-form status", func(t *testing.T) { fixKeepsFreeFormStatus(t, b) })
			t.Run("the subresource breaks some schemas", func(t *testing.T) { subresourceWouldBreak(t, b) })
			t.Run("check agrees with a dry run", func(t *testing.T) { checkAgreesWithDryRun(t, b, manifests) })
		})
	}) {
		return
	}

	baseline = strings.Replace(baseline, "crds:\n", "crds:\n  level: deny\n", 1)
	bed.Must(t, b.Install(onlyCRDWebhook+"config:\n  "+strings.ReplaceAll(baseline, "\n", "\n  ")))
	t.Run("the baseline admits what was installed, and no more", func(t *testing.T) {
		if again := install(t, b, manifests); !slices.Equal(again, installed) {
			t.Errorf("installed %v\nwant %v", again, installed)
		}
		result := b.Kubectl(sample("newcomer", noStatus), "create", "-f", "-")
		if result.ExitCode == 0 || !strings.Contains(result.Stderr, "v1 [no-status]") {
			t.Errorf("a new bad CRD in a group of the baseline: %+v", result)
		}
		t.Logf("%d CRDs installed on both clusters", len(installed))
	})
	t.Run("the installed settings count", func(t *testing.T) { installedSettingsCount(t, b) })
}

func checkAgreesWithDryRun(t *testing.T, b *bed.Bed, manifests string) {
	admitted, denied := 0, 0
	for _, folder := range folders(t, manifests) {
		webhook := dryRun(b, folder)
		report := check(t, b, folder)
		if got, want := report.denials(), webhook.denials; !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s:\ncheck denies       %v\nthe webhook denies %v\n%s", folder, got, want, webhook.stderr)
		}
		if len(webhook.admitted)+len(webhook.denials) != report.Checked {
			t.Errorf("%s: check saw %d CRDs, and the webhook admitted %v\n%s", folder, report.Checked, webhook.admitted, webhook.stderr)
		}
		admitted, denied = admitted+len(webhook.admitted), denied+len(webhook.denials)
	}
	t.Logf("%d CRDs admitted and %d denied by both", admitted, denied)
}

func fixedCRDsAreValid(t *testing.T, b *bed.Bed, manifests string) {
	fixed := t.TempDir()
	bed.Must(t, os.CopyFS(fixed, os.DirFS(manifests)))
	report := check(t, b, "--fix", fixed)
	for _, finding := range report.Findings {
		if finding.Rule != "wrong-type" {
			t.Errorf("left after --fix: %+v", finding)
		}
	}
	accepted, errors := 0, ""
	for _, folder := range folders(t, fixed) {
		outcome := dryRun(b, folder)
		accepted, errors = accepted+len(outcome.admitted), errors+outcome.stderr
	}
	if accepted != report.Checked {
		t.Errorf("the API server accepts %d of %d CRDs after --fix:\n%s", accepted, report.Checked, errors)
	}
	t.Logf("%d CRDs accepted after --fix", accepted)
}

// install creates the CRDs, and returns their names. Of two with one name, the first stays.
func install(t *testing.T, b *bed.Bed, manifests string) []string {
	files, problems := manifest.Files([]string{manifests})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	var crds []byte // Only these: the bed would try to run the pods of any Deployment beside them.
	bed.Must(t, crdfile.Scan(t.Context(), files, nil, func(result crdfile.Result) {
		for _, crd := range result.CRDs {
			crds = append(append(crds, crd.Item.JSON()...), '\n')
		}
	}))
	outcome := readOutcome(b.Kubectl(string(crds), "create", "--validate=false", "-o", "name", "-f", "-"))
	if failures := strings.Count(outcome.stderr, "Error from server"); len(outcome.admitted)+failures != bytes.Count(crds, []byte("\n")) ||
		failures != strings.Count(outcome.stderr, "(AlreadyExists)") {
		t.Fatalf("not every CRD was installed:\n%s", outcome.stderr)
	}
	return outcome.admitted
}

// folders returns those that hold manifests. Within one, no two CRDs have the same name.
func folders(t *testing.T, root string) (found []string) {
	bed.Must(t, filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !slices.Contains(found, filepath.Dir(path)) {
			found = append(found, filepath.Dir(path))
		}
		return err
	}))
	return found
}
