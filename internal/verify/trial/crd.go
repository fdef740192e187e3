package trial

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/process/settings"
)

// judgeCRD goes by the user's rules, but not by the level of the CRD: a vendor's that is admitted with a warning still breaks them.
func (t *trial) judgeCRD(ctx context.Context) error {
	name := t.sample.Kind.Resource()
	crd, err := t.cluster.Client.CRDOf(ctx, t.sample.Kind)
	switch {
	case apierrors.IsNotFound(err):
		t.run.WhyNoCRD = name + " is not defined by a CRD"
	case apierrors.IsForbidden(err):
		t.run.WhyNoCRD = "you may not read the CRD " + name
	case err != nil:
		return fmt.Errorf("reading the CRD %s: %w", name, err)
	default:
		policy := settings.Policy(t.Config, name, time.Now())
		policy.Level, policy.Override = crdpolicy.Deny, nil
		t.run.CRD = new(crdpolicy.Judge(policy, crdpolicy.Write{CRD: &crd}))
	}
	return nil
}
