package doctor

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

// BenchmarkDoctor examines 300 kinds, each with an object in three namespaces, before and after an
// install, beside an audit of the same cluster. Run it alone, with -run='^$' -benchtime=1x.
func BenchmarkDoctor(b *testing.B) {
	const kindCount, limit = 300, 30 * time.Second
	cluster, namespaces := bed.New(b, bed.Options{}), []string{"one", "two", "three"}
	for _, name := range namespaces {
		bed.Must(b, cluster.Client.Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	var installs errgroup.Group
	installs.SetLimit(16)
	for i := range kindCount {
		installs.Go(func() error {
			kind := fixture.Kind(fmt.Sprintf("kind%dxs.group%d.example", i, i/10))
			err := cluster.Client.Create(b.Context(), kind.CRD(fixture.Good))
			for i := 0; err == nil && i < len(namespaces); i++ {
				err = bed.Poll(func() error {
					return fixture.Write{Method: fixture.Apply}.Send(cluster, fromHelm(kind, namespaces[i], 1)).Err
				})
			}
			return err
		})
	}
	bed.Must(b, installs.Wait())

	measure := func(b *testing.B) {
		start := time.Now()
		bed.Must(b, cluster.Genstamp("audit", "-A").Err())
		audit := time.Since(start)
		for b.Loop() {
			contains(b, run(b, cluster, 0), fmt.Sprintf("Kinds examined: %d.", kindCount+3))
		}
		each := b.Elapsed() / time.Duration(b.N)
		b.ReportMetric(float64(each)/float64(audit), "x-audit")
		if each > limit {
			b.Errorf("%d kinds took %s, which is over %s", kindCount, each, limit)
		}
	}
	b.Run("before-install", measure)
	bed.Must(b, cluster.Install("{replicas: 1, ownGroups: [example]}"))
	b.Run("installed", measure)
}
