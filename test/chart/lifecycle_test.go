package chart

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// awaitUnready waits until both pods give this reason on /readyz.
func awaitUnready(t *testing.T, b *bed.Bed, reason string) {
	t.Helper()
	bed.Eventually(t, func() error {
		pods := b.Node.Pods("webhook")
		for _, pod := range pods {
			if _, err := pod.Get("health", "/readyz"); err == nil || !strings.Contains(err.Error(), reason) {
				return fmt.Errorf("want %q from /readyz: %w", reason, err)
			}
		}
		return bed.Unless(len(pods) == 2, "want two pods")
	})
}

// Each step starts from what the one before left, as a release does over its life.
func TestLifecycle(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{GarbageCollector: true})
	bed.Must(t, widgets.Install(b, f.Good))
	upgrade := func(name, values string, check func(*testing.T)) {
		unnoticed(t, b, name, func(t *testing.T) {
			bed.Must(t, b.Install(values))
			check(t)
		})
	}
	var certificate served
	newCA := func(t *testing.T) {
		certificate = agreed(t, b, func(s served) bool { return s.ca != certificate.ca })
	}

	const theirIssuer = "certs: {mode: cert-manager, certManager: {issuerRef: {name: theirs}}}"
	bed.Must(t, b.InstallNoWait(theirIssuer))
	awaitUnready(t, b, "cert-manager is not installed")
	installCertManagerCRDs(t, b)
	awaitUnready(t, b, "is cert-manager running?")
	runCertManager(t, b)
	awaitUnready(t, b, "waiting for Certificate genstamp/genstamp-issued: DoesNotExist")
	bed.Must(t, b.Kubectl("{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: theirs, namespace: genstamp}, spec: {selfSigned: {}}}", "create", "-f", "-").Err())
	bed.Must(t, b.AwaitRollout())
	awaitHealthy(t, b)
	certificate = agreed(t, b, anyCertificate)

	upgrade("to a CA Issuer of its own", "certs: {mode: cert-manager}", newCA)
	unnoticed(t, b, "a renewal by cert-manager", func(t *testing.T) {
		renew(t, b, "genstamp-issued")
		agreed(t, b, func(s served) bool { return s.serial != certificate.serial && s.ca == certificate.ca })
	})
	unnoticed(t, b, "a CA renewal by cert-manager", func(t *testing.T) {
		renew(t, b, "genstamp-issued-ca")
		renew(t, b, "genstamp-issued")
		newCA(t)
	})
	upgrade("to self-managed", "", newCA)

	lenient := f.Kind("lenients.example.com").CRD(f.Missing)
	admitsLenient := func() bool { return f.Write{Method: f.Create, DryRun: true}.Send(b, lenient).Err == nil }
	bundles, err := caBundles(b)
	bed.Must(t, err)
	upgrade("a new config", "config: {crds: {overrides: [{match: [lenients.example.com], level: warn}]}}", func(t *testing.T) {
		after, err := caBundles(b)
		bed.Must(t, errors.Join(err, bed.Unless(admitsLenient(), "the config is not in force"), bed.Unless(fmt.Sprint(after) == fmt.Sprint(bundles), "caBundle changed")))
	})
	unnoticed(t, b, "a rollback", func(t *testing.T) {
		bed.Must(t, errors.Join(b.Helm("", "rollback", bed.Release, "--wait").Err(), b.AwaitRollout()))
		bed.Must(t, bed.Unless(!admitsLenient(), "the old config is not in force"))
		bed.Must(t, b.Helm("", "test", bed.Release).Err())
	})

	for _, name := range []string{"own", "mismatched"} {
		files := bed.Certificate(t, time.Now().Add(time.Hour))
		if name == "mismatched" {
			files["ca.crt"] = bundles[0]
		}
		bed.Must(t, b.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: bed.Namespace}, Data: files}))
	}
	unnoticed(t, b, "to files whose CA did not sign them", func(t *testing.T) {
		bed.Must(t, b.InstallNoWait("certs: {mode: files, files: {secretName: mismatched}}"))
		bed.Eventually(t, func() error {
			pods := b.Node.Pods("webhook")
			_, err := pods[len(pods)-1].Get("health", "/readyz")
			return bed.Unless(strings.Contains(fmt.Sprint(err), "the API server would refuse the certificate"), "the new pod does not say why it is unready")
		})
	})
	upgrade("to files", "certs: {mode: files, files: {secretName: own}}", newCA)

	underTraffic(t, b, func() { bed.Must(t, b.Helm("", "uninstall", bed.Release, "--wait").Err()) })
	bed.Eventually(t, func() error {
		left := kubectl(t, b, "get", "--output=name", "validatingwebhookconfigurations,mutatingwebhookconfigurations,"+
			"clusterroles,clusterrolebindings,roles,serviceaccounts,configmaps,secrets,pods,certificates,issuers")
		return bed.Unless(!strings.Contains(left, "genstamp") && strings.Contains(left, "secret/own") && strings.Contains(left, "/theirs"), "left:\n"+left)
	})
	bed.Must(t, f.Write{Method: f.Create}.Send(b, refused.CRD(f.Missing)).Err)
}
