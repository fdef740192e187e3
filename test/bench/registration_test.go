package bench

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// BenchmarkRegistration measures the two moments at which dynamic rules lag.
func BenchmarkRegistration(b *testing.B) {
	cluster := bed.New(b, bed.Options{})
	bed.Must(b, cluster.Install(""))
	row := table(b, "moment\ttimes\tfirst writes unstamped\tp50\tlongest")

	// The objects are applied, because the API server holds a POST for 2 s after a CRD is established.
	const groups = 50
	var lags []time.Duration
	missed := 0
	for i := range groups {
		kind := f.Kind(fmt.Sprintf("widgets.group%d.example.com", i))
		bed.Must(b, cluster.Client.Create(b.Context(), kind.CRD(f.Good)))
		for crd := (&apiextensionsv1.CustomResourceDefinition{}); !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established); {
			bed.Must(b, cluster.Client.Get(b.Context(), client.ObjectKey{Name: string(kind)}, crd))
		}
		established, unstamped := time.Now(), 0
		for try := 0; time.Since(established) < 5*time.Second; try++ {
			reply := f.Write{Method: f.Apply}.Send(cluster, kind.Object(fmt.Sprint("try-", try), 1))
			if reply.Err == nil && f.ID(reply.Unstructured) != "" {
				lags = append(lags, time.Since(established))
				break
			} else if reply.Err == nil {
				unstamped = 1
			}
		}
		missed += unstamped
	}
	row("a new group, from established to stamped\t%d\t%d\t%s\t%s", groups, missed, percentile(lags, 50).Round(time.Millisecond), slices.Max(lags).Round(time.Millisecond))
	if len(lags) < groups || slices.Max(lags) > 500*time.Millisecond {
		b.Error("a new group was not stamped within half a second")
	}

	var gaps []time.Duration
	for range 5 {
		bed.Must(b, cluster.Install("registration: static"))
		gaps = append(gaps, timeWithoutRules(b, cluster, func() error { return cluster.Install("") }))
	}
	row("the switch to dynamic, without rules\t%d\t\t%s\t%s", len(gaps), percentile(gaps, 50).Round(time.Millisecond), slices.Max(gaps).Round(time.Millisecond))
}

func timeWithoutRules(b *testing.B, cluster *bed.Bed, act func() error) time.Duration {
	changes, err := cluster.Clientset.AdmissionregistrationV1().MutatingWebhookConfigurations().Watch(b.Context(), metav1.ListOptions{ResourceVersion: "0", TimeoutSeconds: new(int64(60))})
	bed.Must(b, err)
	defer changes.Stop()
	acted := make(chan error, 1)
	go func() { acted <- act() }()
	var removed time.Time
	for change := range changes.ResultChan() {
		configuration, ok := change.Object.(*admissionv1.MutatingWebhookConfiguration)
		if !ok {
			b.Fatal(change.Object)
		}
		switch empty := len(configuration.Webhooks[0].Rules) == 0; {
		case empty && removed.IsZero():
			removed = time.Now()
		case !empty && !removed.IsZero():
			gap := time.Since(removed)
			bed.Must(b, <-acted)
			return gap
		}
	}
	b.Fatal(errors.Join(errors.New("the rules did not go and come back"), <-acted))
	return 0
}
