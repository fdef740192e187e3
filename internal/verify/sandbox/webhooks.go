package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	admissionclient "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/handlers"
)

// ServeStamp runs the real stamp for one kind, whatever the catalogue says of it. It is left as sent, so a redeploy
// is the bump alone and verify writes each ID itself. That tells the harm of an ID from the harm of a generation.
// It also shows the writes of the Operator to its trap.
func (s *Sandbox) ServeStamp(ctx context.Context, kind object.Kind) error {
	cfg := config.Default()
	cfg.Stamp.Overrides = []config.StampOverride{{Match: config.Match{"*"}, Enabled: new(false), GenerationBump: new(true)}}
	serving := s.env.WebhookInstallOptions
	server := webhook.NewServer(webhook.Options{Host: loopback, Port: serving.LocalServingPort, CertDir: serving.LocalServingCertDir})
	handlers.Register(server, handlers.New(cfg, zap.NewNop(), prometheus.NewRegistry()))
	server.Register(trapPath, &admission.Webhook{Handler: admission.HandlerFunc(s.operator.admit)})
	var running context.Context
	running, s.stopServing = context.WithCancel(context.WithoutCancel(ctx))
	s.serving.Go(func() { _ = server.Start(running) }) // If it cannot listen, writes fail with the reason.

	client, err := admissionclient.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	at := func(path string) admissionv1.WebhookClientConfig {
		return admissionv1.WebhookClientConfig{URL: localURL(serving.LocalServingPort, path), CABundle: s.certificate()}
	}
	// Webhooks run in the order of these names. One that ran later might take the bump out.
	name := metav1.ObjectMeta{Name: "zzz-genstamp-verify"}
	_, err = client.MutatingWebhookConfigurations().Create(ctx, &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: name,
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: kube.StampWebhook, ClientConfig: at(handlers.StampPath),
			Rules:       rules(kind.Group, kind.Plural, admissionv1.Update),
			SideEffects: new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
			ReinvocationPolicy: new(admissionv1.IfNeededReinvocationPolicy),
		}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	_, err = client.ValidatingWebhookConfigurations().Create(ctx, &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: name,
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "trap.genstamp.io", ClientConfig: at(trapPath),
			Rules:       rules("*", "*/*", admissionv1.Create, admissionv1.Update, admissionv1.Delete),
			SideEffects: new(admissionv1.SideEffectClassNoneOnDryRun), AdmissionReviewVersions: []string{"v1"},
			MatchConditions: []admissionv1.MatchCondition{
				{Name: "operator", Expression: "request.userInfo.username == '" + operatorUser + "'"},
			},
			FailurePolicy: new(admissionv1.Ignore), TimeoutSeconds: new(int32(30)),
		}},
	}, metav1.CreateOptions{})
	return err
}

func rules(group, resource string, operations ...admissionv1.OperationType) []admissionv1.RuleWithOperations {
	rule := admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{resource}}
	return []admissionv1.RuleWithOperations{{Operations: operations, Rule: rule}}
}

func localURL(port int, path string) *string {
	return new(fmt.Sprintf("https://%s:%d%s", loopback, port, path))
}

// IsWebhookConfiguration reports whether an object registers admission webhooks.
func IsWebhookConfiguration(o *unstructured.Unstructured) bool {
	kind := o.GroupVersionKind()
	return kind.Group == admissionv1.GroupName && (kind.Kind == "MutatingWebhookConfiguration" || kind.Kind == "ValidatingWebhookConfiguration")
}

// RedirectWebhooks points the webhooks of a configuration at the operator's process, in place of its Service.
func (s *Sandbox) RedirectWebhooks(o *unstructured.Unstructured) (err error) {
	var configuration admissionv1.MutatingWebhookConfiguration // It has every field of a validating one.
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &configuration); err != nil {
		return err
	}
	for i := range configuration.Webhooks {
		if client := &configuration.Webhooks[i].ClientConfig; client.Service != nil {
			*client = admissionv1.WebhookClientConfig{URL: localURL(s.webhookPort, ptr.Deref(client.Service.Path, "")), CABundle: s.certificate()}
		}
	}
	o.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&configuration)
	return err
}

func (s *Sandbox) redirectConversion(crd *apiextensionsv1.CustomResourceDefinition) {
	conversion := crd.Spec.Conversion
	if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
		return
	}
	if client := conversion.Webhook.ClientConfig; client.Service != nil {
		*client = apiextensionsv1.WebhookClientConfig{URL: localURL(s.webhookPort, ptr.Deref(client.Service.Path, "")), CABundle: s.certificate()}
	}
}

func (s *Sandbox) certificate() []byte { return s.env.WebhookInstallOptions.LocalServingCAData }

// shareCertificate puts tls.crt and tls.key where controller-runtime looks for them, below a folder for temporary files.
// Without them, a manager that has webhooks does not start.
func (s *Sandbox) shareCertificate(temp string) error {
	return os.CopyFS(filepath.Join(temp, "k8s-webhook-server", "serving-certs"), os.DirFS(s.env.WebhookInstallOptions.LocalServingCertDir))
}
