package webhook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/retry"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/process/settings"
	"genstamp.io/genstamp/pkg/config"
)

// The chart's test may apply CRDs of these two names and no others.
const selfTestCRD = `{
  "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
  "metadata": {"name": "%[1]s.selftest.genstamp.io"},
  "spec": {
    "group": "selftest.genstamp.io", "scope": "Namespaced", "names": {"plural": "%[1]s", "kind": "SelfTest"},
    "versions": [{
      "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
      "schema": {"openAPIV3Schema": {"type": "object", "properties": {"status": {"type": "object", %[2]s}}}}
    }]
  }
}`

// SelfTest is what `helm test` runs. It expects of the cluster whatever the configuration says,
// so it holds at every level. It tries for some seconds, as the replicas may still be registering.
func SelfTest(ctx context.Context, o Options, cfg *config.Config) error {
	unreached := func(err error) bool { return errors.Is(err, errUnreached) && ctx.Err() == nil }
	return retry.OnError(wait.Backoff{Duration: time.Second, Steps: 5}, unreached, func() error { return selfTest(ctx, o, cfg) })
}

var errUnreached = errors.New("the API server is not reaching the webhook")

func selfTest(ctx context.Context, o Options, cfg *config.Config) error {
	cluster, err := o.Certs.Cluster()
	if err != nil {
		return err
	}
	client, err := discovery.NewDiscoveryClientForConfig(cluster)
	if err != nil {
		return err
	}
	for _, manifest := range [][]byte{
		fmt.Appendf(nil, selfTestCRD, "goodcrds", `"default": {"observedGeneration": -1}, "properties": {"observedGeneration": {"type": "integer"}}`),
		fmt.Appendf(nil, selfTestCRD, "badcrds", `"properties": {"phase": {"type": "string"}}`),
	} {
		crd, err := object.ParseCRD(manifest)
		if err != nil {
			return err
		}
		result := client.RESTClient().Patch(types.ApplyPatchType).AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd.Name).
			Param("fieldManager", "genstamp").Param("dryRun", "All").Body(manifest).Do(ctx)

		got := "admitted"
		switch err := result.Error(); {
		case apierrors.IsForbidden(err) && strings.Contains(err.Error(), crdpolicy.ControllerDuty):
			got = "denied"
		case err != nil:
			return fmt.Errorf("%s: %w", crd.Name, err)
		case strings.Contains(fmt.Sprint(result.Warnings()), "genstamp: "):
			got = "admitted with a warning"
		}
		if want := expectedAnswer(crdpolicy.Judge(settings.Policy(cfg, crd.Name, time.Now()), crdpolicy.Write{CRD: &crd})); got != want {
			return fmt.Errorf("%s was %s, but should have been %s: %w", crd.Name, got, want, errUnreached)
		}
		fmt.Printf("%s was %s, as configured\n", crd.Name, got)
	}
	return nil
}

func expectedAnswer(v crdpolicy.Verdict) string {
	switch {
	case v.Denied():
		return "denied"
	case len(v.Findings) > 0:
		return "admitted with a warning"
	default:
		return "admitted"
	}
}
