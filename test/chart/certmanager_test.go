package chart

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	apiutil "github.com/cert-manager/cert-manager/pkg/api/util"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	cmclient "github.com/cert-manager/cert-manager/pkg/client/clientset/versioned/typed/certmanager/v1"
	"github.com/cert-manager/cert-manager/pkg/controller"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/approver"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/ca"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/selfsigned"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/issuing"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/keymanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/readiness"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/requestmanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/trigger"
	"github.com/cert-manager/cert-manager/pkg/controller/issuers"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"         // Issuers register themselves.
	_ "github.com/cert-manager/cert-manager/pkg/issuer/selfsigned" // Likewise.
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/test/bed"
)

func installCertManagerCRDs(t *testing.T, b *bed.Bed) {
	module := bed.Run(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager"))
	bed.Must(t, module.Err())
	kubectl(t, b, "create", "-f", filepath.Join(strings.TrimSpace(module.Stdout), "deploy", "crds"))
}

// runCertManager runs cert-manager's own controllers in this process until the test ends.
func runCertManager(t *testing.T, b *bed.Bed) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t.Cleanup(func() { cancel(); running.Wait() })
	factory, err := controller.NewContextFactory(ctx, controller.ContextOptions{
		Kubeconfig: b.Kubeconfig,
		CertificateOptions: controller.CertificateOptions{
			CertificateRequestMinimumBackoffDuration: time.Second, CertificateRequestMaximumBackoffDuration: time.Second,
		},
	})
	bed.Must(t, err)
	for _, name := range []string{
		issuers.ControllerName, trigger.ControllerName, keymanager.ControllerName, requestmanager.ControllerName,
		issuing.ControllerName, readiness.ControllerName, approver.ControllerName, ca.CRControllerName, selfsigned.CRControllerName,
	} {
		c, err := controller.Known()[name](factory)
		bed.Must(t, err)
		running.Go(func() { _ = c.Run(1, ctx) }) // One that fails shows as a certificate that is not issued.
	}
	shared, err := factory.Build()
	bed.Must(t, err)
	shared.SharedInformerFactory.Start(ctx.Done())
	shared.KubeSharedInformerFactory.Start(ctx.Done())
}

// renew has cert-manager issue a Certificate again, as cmctl renew does, and waits until it has.
func renew(t *testing.T, b *bed.Bed, name string) {
	api := cmclient.NewForConfigOrDie(b.Config).Certificates(bed.Namespace)
	secret := func() string { return kubectl(t, b, "get", "secret", name, "--output=jsonpath={.data}") }
	before := secret()
	bed.Eventually(t, func() error {
		certificate, err := api.Get(t.Context(), name, metav1.GetOptions{})
		if err == nil {
			apiutil.SetCertificateCondition(certificate, certificate.Generation, cmapi.CertificateConditionIssuing, cmmeta.ConditionTrue, "Test", "")
			_, err = api.UpdateStatus(t.Context(), certificate, metav1.UpdateOptions{})
		}
		return err
	})
	bed.Eventually(t, func() error { return bed.Unless(secret() != before, "the Secret is unchanged") })
}
