package webhook

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/handlers"
	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// mountInAManager serves the hooks in place of the chart's pods, with their certificate and configuration.
func mountInAManager(t *testing.T) {
	core := cluster.Clientset.CoreV1()
	secret, err := core.Secrets(bed.Namespace).Get(t.Context(), bed.Release+"-tls", metav1.GetOptions{})
	bed.Must(t, err)
	configMap, err := core.ConfigMaps(bed.Namespace).Get(t.Context(), bed.Release, metav1.GetOptions{})
	bed.Must(t, err)
	cfg, err := config.Parse([]byte(configMap.Data["config.yaml"]))
	bed.Must(t, err)
	options := webhook.Options{Host: bed.PodIP, CertDir: t.TempDir()}
	options.Port, err = bed.FreePort()
	bed.Must(t, err)
	bed.Must(t, bed.WriteFiles(options.CertDir, secret.Data))

	mgr, err := manager.New(cluster.Config, manager.Options{Metrics: metricsserver.Options{BindAddress: "0"}, WebhookServer: webhook.NewServer(options)})
	bed.Must(t, err)
	logFile := filepath.Join(t.TempDir(), "log")
	logging := zap.NewProductionConfig()
	logging.OutputPaths, logging.Sampling = []string{logFile}, nil
	registry := prometheus.NewRegistry()
	handlers.Register(mgr.GetWebhookServer(), handlers.New(cfg, zap.Must(logging.Build()), registry))
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(ctx) }()
	bed.Eventually(t, func() error { return mgr.GetWebhookServer().StartedChecker()(nil) })

	resume := cluster.Node.Divert(net.JoinHostPort(options.Host, strconv.Itoa(options.Port)))
	podMetric, podLogs := metric, logs
	logs = func() string {
		text, _ := os.ReadFile(logFile)
		return string(text)
	}
	metric = func(name string, labels ...string) (float64, error) {
		page := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return bed.SumMetric(page.Body.String(), name, labels...), nil
	}
	awaitAnswers := func() {
		bed.Eventually(t, func() error {
			return f.Write{Method: f.Create, DryRun: true}.Send(cluster, newKind("example.com").CRD(f.Good)).Err
		})
	}
	awaitAnswers()
	t.Cleanup(func() {
		stop()
		bed.Must(t, <-stopped)
		metric, logs = podMetric, podLogs
		resume()
		bed.Must(t, cluster.AwaitRollout())
		awaitAnswers()
	})
}

func TestTheHooksOnControllerRuntimesOwnServer(t *testing.T) {
	mountInAManager(t)
	for _, test := range []func(*testing.T){
		TestEachRuleOnEachKindOfWrite, TestRatchet, TestTerminatingCRDsAndDeletesPassInSilence, TestExemptions,
		TestAnnotatingTheInstalledCRDAllowsARollback, TestADenialTellsTheFixAndIsRecorded,
		TestStampOnCreate, TestStampOnUpdate, TestADroppedStampIsPutBack, TestAWriteThatCarriesTheDerivedIDIsPutBack,
		TestCopyToIsWrittenOnlyWithANewID, TestAVisibleBumpFieldIsKept, TestAKindWithoutSpecIsStampedOnItsOtherFields,
		TestAnOwnedObjectIsOnlyEverBumped, TestWorkloadsAreStampedAndTheirPodTemplatesAreNot, TestAStampThatDoesNotFitIsSkipped,
		TestEachNewIDIsLoggedCountedAndAudited, TestAnUnchangedRedeploymentIsReconciled,
	} {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}
